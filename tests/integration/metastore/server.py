"""Runs a real Hive metastore, over Derby, on loopback only."""

import contextlib
import importlib.util
import os
import random
import socket
import subprocess
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.sax.saxutils import escape

import tomllib

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[2] / "build/metastore-jars"
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
SCHEMES = ["s3", "s3a", "abfss", "wasbs", "gs", "dbfs", "hdfs"]
START_SECONDS = 600
_DOWNLOADING = threading.Lock()

Settings = Mapping[str, object]


def free_ports(count: int) -> list[int]:
    """Ports below those that the system hands out, so that no connection takes one before its server has started."""
    ports: list[int] = []
    for port in random.sample(range(20_000, 32_000), 1000):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.append(port)
        if len(ports) == count:
            return ports
    raise RuntimeError("too few ports are free")


def site_xml(settings: Settings) -> str:
    rows = (f"<property><name>{k}</name><value>{escape(str(v))}</value></property>" for k, v in settings.items())
    return "\n".join(["<configuration>", *rows, "</configuration>"])


def download(artifacts: list[str], folder: Path) -> None:
    """Fetches exactly these jars, without what they depend on."""
    done = folder / "artifacts.txt"
    if done.exists() and done.read_text().split() == artifacts:
        return
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*.jar"):
        stale.unlink()
    item = "<artifactItem><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></artifactItem>"
    items = "".join(item.format(*artifact.split(":")) for artifact in artifacts)
    (folder / "pom.xml").write_text(f"""<project><modelVersion>4.0.0</modelVersion>
      <groupId>viewshed</groupId><artifactId>jars</artifactId><version>0</version>
      <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
        <configuration><outputDirectory>.</outputDirectory><artifactItems>{items}</artifactItems></configuration>
      </plugin></plugins></build></project>""")
    subprocess.run([HERE.parents[2] / "tools/maven.sh", "dependency:copy"], cwd=folder, check=True)
    done.write_text("\n".join(artifacts))


def fetch_jars(version: str) -> list[str]:
    """Downloads what the version needs beyond pyspark's jars, unless that is done, and returns its names."""
    artifacts: list[str] = tomllib.loads((HERE / "jars.toml").read_text())[version]
    if artifacts:
        with _DOWNLOADING:
            download(artifacts, CACHE / version)
    return artifacts


def class_path(version: str) -> list[Path]:
    pyspark = importlib.util.find_spec("pyspark")
    assert pyspark and pyspark.origin, "pyspark is not installed"
    bundled = sorted((Path(pyspark.origin).parent / "jars").glob("*.jar"))
    artifacts = fetch_jars(version)
    if not artifacts:
        return bundled
    # DataNucleus refuses to start beside a second copy of itself.
    replaced = ("hive-metastore-", *(artifact.split(":")[1] + "-" for artifact in artifacts))
    return sorted((CACHE / version).glob("*.jar")) + [jar for jar in bundled if not jar.name.startswith(replaced)]


def _configure(folder: Path, hadoop: Settings) -> None:
    mapped = {f"fs.{scheme}.impl": "viewshed.MappedFileSystem" for scheme in SCHEMES}
    (folder / "core-site.xml").write_text(site_xml({"fs.mapped.root": folder / "storage", **mapped, **hadoop}))
    hive = {
        "javax.jdo.option.ConnectionURL": f"jdbc:derby:;databaseName={folder}/derby;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": "dbfs:/user/hive/warehouse",
        "hive.metastore.server.min.threads": 4,
        "hive.users.in.admin.role": "hive_admin",
        "hive.stats.autogather": "false",
        # From 3.0 on, the defaults of these need a query engine, or tables that only Hive's schema tool makes.
        "metastore.expression.proxy": "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
        "metastore.task.threads.always": "org.apache.hadoop.hive.metastore.events.EventCleanerTask",
    }
    (folder / "hive-site.xml").write_text(site_xml(hive))
    log = ["rootLogger.level=warn", "rootLogger.appenderRef.e.ref=e", "appender.e.type=Console", "appender.e.name=e"]
    (folder / "log4j2.properties").write_text("\n".join([*log, "appender.e.target=SYSTEM_ERR"]))
    # With this file as its only resolver, the JVM cannot look up any other host.
    (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")


@contextlib.contextmanager
def running_metastore(
    version: str,
    folder: Path,
    listeners: Mapping[str, Settings],
    hadoop: Settings,
    java_options: list[str],
) -> Iterator[dict[str, int]]:
    """Starts one listener for each set of Hive settings, all over one database, and gives their ports by name."""
    jars = os.pathsep.join(map(str, class_path(version)))
    _configure(folder, hadoop)
    javac = ["javac", *(f"-J{option}" for option in QUICK_JVM), "-proc:none", "-cp", jars, "-d", str(folder)]
    subprocess.run([*javac, *map(str, (HERE / "java").glob("*.java"))], check=True)
    ports = dict(zip(listeners, free_ports(len(listeners)), strict=True))
    for name, settings in listeners.items():
        lines = (f"{key}={value}" for key, value in {"port": ports[name], **settings}.items())
        (folder / f"{name}.properties").write_text("\n".join(lines))
    command = [
        *("java", "-Xmx2g", *java_options),
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.net", "java.util")),
        "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
        "-Djava.net.preferIPv4Stack=true",
        f"-Djdk.net.hosts.file={folder}/hosts",
        f"-Dlog4j.configurationFile={folder}/log4j2.properties",
        "-Dderby.system.durability=test",
        *("-cp", f"{folder}{os.pathsep}{jars}", "viewshed.Launcher"),
        *(f"{name}.properties" for name in listeners),
    ]
    log = folder / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as server,
    ):
        deadline = threading.Timer(START_SECONDS, server.kill)
        deadline.start()
        try:
            assert server.stdout
            if b"ready\n" not in server.stdout:
                raise RuntimeError(f"Hive {version} did not start:\n{log.read_text()[-6000:]}")
            deadline.cancel()
            yield ports
        finally:
            deadline.cancel()
            server.kill()
