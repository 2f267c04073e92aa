//! Classes are found where the JVM would find them.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use seqwatch_classfile::{ClassFile, ClassPath, JdkImage};
use seqwatch_core::Origin;
use seqwatch_testkit::{class_path, jdks, stdout_of};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::program::write_class;

fn jar(path: &Path, entries: &[(&str, &str)]) {
    fs::create_dir_all(path.parent().expect("a folder")).expect("a folder for the jar");
    let mut zip = ZipWriter::new(File::create(path).expect("a jar"));
    for (name, text) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).expect("an entry");
        zip.write_all(text.as_bytes()).expect("an entry's contents");
    }
    zip.finish().expect("a whole jar");
}

#[test]
fn the_image_holds_what_jimage_lists() {
    for jdk in jdks() {
        let listing = stdout_of(jdk.tool("jimage").arg("list").arg(jdk.home.join("lib/modules")));
        let listed = listing.lines().filter_map(|line| line.trim().strip_suffix(".class"));
        let mut listed: Vec<&str> = listed.filter(|&name| name != "module-info").collect();
        let image = JdkImage::open(&jdk.home).unwrap();
        let mut ours = image.classes(|_| true);
        listed.sort_unstable();
        ours.sort_unstable();
        assert!(ours == listed);
        for name in ours.iter().step_by(20) {
            assert_eq!(ClassFile::parse(&image.find(name).unwrap().unwrap()).unwrap().name, *name);
        }
        for absent in ["java/util/Nothing", "no/such/Package", "Bare", ""] {
            assert!(image.find(absent).unwrap().is_none());
        }
    }
}

#[test]
fn a_compressed_image_is_read_and_a_damaged_one_refused_by_name() {
    let jdk = &jdks()[0];
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("home");
    let refusal = || JdkImage::open(&home).err().unwrap().to_string();
    assert!(refusal().starts_with("cannot read"));
    let plain = JdkImage::open(&jdk.home).unwrap();
    for level in [1, 2] {
        let _ = std::fs::remove_dir_all(&home);
        let compress = format!("--compress={level}:filter=/java.base/java/util/*,/java.base/java/lang/Object.class");
        let options = ["-J-XX:TieredStopAtLevel=1", "--add-modules", "java.base", &compress, "--output"];
        stdout_of(jdk.tool("jlink").args(options).arg(&home));
        let compressed = JdkImage::open(&home).unwrap();
        for class in ["java/lang/Object", "java/util/ArrayList", "java/util/Random", "java/util/Map$Entry"] {
            assert!(compressed.find(class).unwrap() == plain.find(class).unwrap(), "{class} at level {level}");
        }
    }
    File::options().write(true).open(home.join("lib/modules")).unwrap().set_len(1000).unwrap();
    assert!(refusal().contains("is damaged"), "{}", refusal());
}

#[test]
fn folders_jars_wildcards_and_manifests_are_searched_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write_class(&root.join("classes"), "a/First", b"folder");
    write_class(&root.join("classes"), "java/util/List", b"impostor");
    write_class(&root.join("far away"), "b/Outer$Entry", b"by manifest");
    write_class(root, "Outside", b"outside");
    let manifest = "Manifest-Version: 1.0\r\nmulti-release: true\r\nClass-Path: one.jar ../far%20a\r\n way/\r\n\r\n";
    let versions =
        [("META-INF/versions/11/a/Second.class", "for 11"), ("META-INF/versions/999/a/Second.class", "future")];
    let others = [("META-INF/MANIFEST.MF", manifest), ("a/First.class", "jar"), ("a/Second.class", "for 8")];
    jar(&root.join("lib/one.jar"), &[&versions[..], &others].concat());
    jar(&root.join("lib/two.jar"), &[("b/Outer$Entry.class", "later"), ("c/NoEntry.class", "last"), versions[0]]);
    fs::write(root.join("lib/broken.jar"), "not a jar").unwrap();

    let mut path = ClassPath::new();
    path.add_jdk(&jdks()[0].home).unwrap();
    path.add(class_path(["classes", "missing", "lib/*"].map(|entry| root.join(entry))).as_ref());
    let find =
        |name| path.find(name).unwrap().map(|found| (String::from_utf8_lossy(&found.bytes).into_owned(), found.origin));
    assert_eq!(find("a/First"), Some(("folder".into(), Origin::Program)));
    assert_eq!(find("a/Second"), Some(("for 11".into(), Origin::Library)));
    assert_eq!(find("b/Outer$Entry"), Some(("by manifest".into(), Origin::Program)));
    assert_eq!(find("c/NoEntry"), Some(("last".into(), Origin::Library)));
    assert_eq!(find("java/util/List").unwrap().1, Origin::Platform);
    assert_eq!(find("../Outside"), None);

    let entries = path.named("Entry");
    assert!(["b/Outer$Entry", "java/util/Map$Entry"].iter().all(|name| entries.iter().any(|entry| entry == name)));
    assert!(!entries.iter().any(|entry| entry == "c/NoEntry"));
    assert_eq!(path.named("Second"), ["a/Second"]);
    let unreadable = path.unreadable();
    assert!(matches!(&unreadable[..], [a, b] if a.contains("missing") && b.contains("broken.jar")), "{unreadable:?}");
}
