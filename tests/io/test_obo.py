import gzip

import pytest

from pairlab.common.errors import PairlabError
from pairlab.data.readers import go
from pairlab.io.obo import read_obo

OBO = """format-version: 1.2
data-version: test/1

[Term]
id: T:1
name: root

[Term]
id: T:2
name: whole
def: "A \\"quoted\\" word." [ref:1]
is_a: T:1 ! root

[Term]
id: T:3
name: part
is_a: T:1
relationship: part_of T:2 ! whole

[Term]
id: T:4
name: old
is_a: T:1
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""


def test_obo_terms_relations_and_definitions(tmp_path):
    path = tmp_path / "x.obo.gz"
    path.write_bytes(gzip.compress(OBO.encode()))
    plain = read_obo(path)
    assert plain.terms == {"T:1": "root", "T:2": "whole", "T:3": "part"}
    assert plain.edges == [("T:2", "T:1"), ("T:3", "T:1")] and plain.version == "test/1"
    rich = read_obo(path, ["is_a", "part_of"], definitions=True)
    assert rich.terms["T:2"] == 'whole: A "quoted" word.' and ("T:3", "T:2") in rich.edges


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.obo", OBO.replace("name: root", "name: root\nis_a: T:2"), "cycle: T:. → T:. → T:."),
        ("x.obo", OBO.replace("is_a: T:1 ! root", "is_a: T:9"), "T:2 is_a T:9.*no such term"),
        ("x.obo", OBO[:150], "x.obo is not a whole OBO file.*truncated"),
        ("x.obo.gz", gzip.compress(OBO.encode())[:-20], "x.obo.gz is not a whole OBO file"),
    ],
    ids=["cycle", "unknown", "cut", "cut-gzip"],
)
def test_a_broken_ontology_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(PairlabError, match=cause):
        go.read("edges", path=str(tmp_path / name))
