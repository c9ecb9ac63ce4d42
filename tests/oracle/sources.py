"""The methods that Hadoop's source jars declare: where each is, and what it calls."""

import subprocess
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
RELEASE = ElementTree.parse(HERE / "pom.xml").findtext("{*}properties/{*}hadoop.version", "")
OLD_RELEASE = "2.6.0"
# Maven Central has no later DistributedShell.
SHELL_RELEASE = "3.4.2"

YARN = "hadoop-yarn-project/hadoop-yarn"
RESOURCE_MANAGER = f"{YARN}/hadoop-yarn-server/hadoop-yarn-server-resourcemanager"
COMMON = "hadoop-common-project/hadoop-common"
# Each module's folder in Hadoop's repository ends with the name of its artifact.
MODULES = [
    (RELEASE, RESOURCE_MANAGER),
    (RELEASE, f"{YARN}/hadoop-yarn-common"),
    (RELEASE, f"{YARN}/hadoop-yarn-client"),
    (RELEASE, COMMON),
    (SHELL_RELEASE, f"{YARN}/hadoop-yarn-applications/hadoop-yarn-applications-distributedshell"),
]
OLD_MODULES = [(OLD_RELEASE, RESOURCE_MANAGER), (OLD_RELEASE, f"{YARN}/hadoop-yarn-common")]


@dataclass
class Method:
    release: str
    path: str
    """From the root of Hadoop's repository."""
    line: int
    """Of the longest overload."""
    length: int
    calls: set[str]
    """The names of the methods that any overload calls."""


def source_jar(release: str, module: str, folder: Path) -> zipfile.ZipFile:
    artifact = module.rsplit("/", 1)[1]
    copy = ["dependency:copy", f"-Dartifact=org.apache.hadoop:{artifact}:{release}:jar:sources"]
    maven = ["mvn", "-q", "-B", "-Djansi.force=false", "-Dstyle.color=never", "-f", str(HERE / "pom.xml")]
    subprocess.run([*maven, *copy, f"-DoutputDirectory={folder}"], check=True, stdin=subprocess.DEVNULL)
    return zipfile.ZipFile(folder / f"{artifact}-{release}-sources.jar")


def methods(frames: Iterable[str], modules: list[tuple[str, str]]) -> dict[str, Method]:
    """Every method in the files that declare the `frames`. The first module that has a file of that name counts."""
    wanted = {frame.split(".")[0].split("$")[0] + ".java" for frame in frames}
    files: dict[str, tuple[str, str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        for release, module in modules:
            with source_jar(release, module, folder) as jar:
                for entry in jar.namelist():
                    if Path(entry).name in wanted:
                        wanted.remove(Path(entry).name)
                        files[jar.extract(entry, folder)] = (release, f"{module}/src/main/java/{entry}")
        rows = subprocess.check_output(["java", str(HERE / "Declarations.java"), *files], text=True)
    found: dict[str, Method] = {}
    for row in rows.splitlines():
        file, name, line, length, calls = row.split("\t")
        method = found.setdefault(name, Method(*files[file], int(line), int(length), set()))
        method.calls.update(calls.split())
        if int(length) > method.length:
            method.line, method.length = int(line), int(length)
    return found
