//! Which files a folder or a page leads to.

use std::fs;

use tempfile::TempDir;

use crate::Specs;

const DIAGRAM: &str = "@startuml\n[-> Shop : order()\n@enduml\n";
const JAVA: &str = "/**\n * @startuml\n * [-> Shop : order()\n * @enduml\n */\nclass Shop {}\n";

fn project(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn specs(root: &TempDir, names: &[&str]) -> Specs {
    Specs { names: names.iter().map(|&name| name.into()).collect(), base: root.path().into(), ..Specs::default() }
}

/// The file of each spec, and then each diagnostic.
fn read(root: &TempDir, names: &[&str]) -> Vec<String> {
    let report = specs(root, names).compile().unwrap().report();
    let files = report.specs.iter().map(|spec| spec.file.replace('\\', "/"));
    files.chain(report.diagnostics.iter().map(|found| found.message.clone())).collect()
}

#[test]
fn build_output_is_passed_over_but_not_its_namesakes() {
    let root = project(&[
        ("p/build.gradle", ""),
        ("p/build/resources/a.puml", DIAGRAM),
        ("p/docs/_build/b.puml", DIAGRAM),
        ("p/docs/build/kept.puml", DIAGRAM),
        ("p/mkdocs.yml", ""),
        ("p/out/production/c.puml", DIAGRAM),
        ("p/site/d.puml", DIAGRAM),
        ("p/src/main/java/aop/target/Shop.java", JAVA),
        ("p/target/generated-sources/Shop.java", JAVA),
    ]);
    assert_eq!(read(&root, &["p"]), ["p/docs/build/kept.puml", "p/src/main/java/aop/target/Shop.java"]);
    assert_eq!(read(&root, &["p/build"]), ["p/build/resources/a.puml"]);
}

#[test]
fn java_without_a_diagram_is_as_if_it_were_not_there() {
    let root = project(&[("src/Shop.java", JAVA), ("src/plain/A.java", "class A { String s = \"@startuml\"; }")]);
    fs::write(root.path().join("src/plain/B.java"), b"/** caf\xe9 uml \0 */").unwrap();
    assert_eq!(read(&root, &["src"]), ["src/Shop.java"]);
    let gathered = specs(&root, &["src"]).gather().unwrap();
    assert_eq!((gathered.specs.len(), gathered.includes.len()), (1, 0));
    assert!(specs(&root, &["src/plain"]).compile().unwrap_err().contains("holds no spec file"));
}

#[test]
fn a_file_that_pages_show_is_one_spec() {
    let root = project(&[
        ("docs/a.adoc", "plantuml::uml/in.puml[]\n\n[plantuml]\n----\ninclude::../out.puml[]\n----\n"),
        ("docs/deep/b.rst", ".. uml:: /uml/in.puml\n\n.. uml:: ../../out.puml\n"),
        ("docs/uml/in.puml", DIAGRAM),
        ("out.puml", DIAGRAM),
    ]);
    assert_eq!(read(&root, &["docs"]), ["docs/uml/in.puml", "docs/../out.puml"]);
    assert_eq!(read(&root, &["docs/a.adoc", "out.puml"]), ["out.puml", "docs/uml/in.puml"]);
    assert_eq!(specs(&root, &["docs"]).gather().unwrap().specs.len(), 2);
}

#[cfg(unix)]
#[test]
fn linked_folders_are_searched_once() {
    let root = project(&[("docs/real/a.puml", DIAGRAM), ("shared/b.puml", DIAGRAM), ("beside.puml", DIAGRAM)]);
    for (link, to) in [
        ("docs/alias", "real"),
        ("docs/dangling.puml", "nowhere"),
        ("docs/itself", "itself"),
        ("docs/linked", "../shared"),
        ("docs/linked-again", "../shared"),
        ("docs/up", ".."),
        ("shared/back", "../docs"),
        ("shared/round", "."),
        ("entry", "docs"),
    ] {
        std::os::unix::fs::symlink(to, root.path().join(link)).unwrap();
    }
    assert_eq!(read(&root, &["docs"]), ["docs/real/a.puml", "docs/linked/b.puml"]);
    assert_eq!(read(&root, &["entry", "docs"]), ["entry/real/a.puml", "entry/linked/b.puml"]);
}
