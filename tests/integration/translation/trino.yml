# The Trino that translated views are run in. It brings its own JDK.
name: trino
channels:
  - conda-forge
  - nodefaults
dependencies:
  - trino-server=434
