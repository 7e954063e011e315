# Everything that building, testing and linting needs. ./dev creates this environment on first use.
name: viewshed
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compiler and build tools
  - gxx=15.3
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - antlr=4.13.2
  - openjdk=17
  - patchelf=0.19.2
  - wheel
  # Libraries
  - antlr-cpp-runtime=4.13.1
  - libabseil=20260526.0
  - libboost=1.91.0
  - libboost-headers=1.91.0
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - pugixml=1.15
  - tomlplusplus=3.3.0
  - yaml=0.2.5
  - mimalloc=3.4.1
  - libthrift=0.22.0
  - thrift-compiler=0.22.0
  - zlib=1.3
  - cyrus-sasl=2.1.28
  # Tests and linters
  - gtest=1.17.0
  - krb5=1.22.2  # a KDC for the Kerberos tests
  - maven=3.9.16  # builds the jar, and fetches the metastores of Hive 3 and 4
  - python=3.11
  - pip
  - clang-tools=22.1.0
  - clang-22=22.1.0  # for the built-in headers that clang-tidy needs
  - ruff=0.16.9
  - mypy=2.3.0
