//! Real code with every probe in it passes the JVM's verifier.

use std::fs;

use seqwatch_classfile::{ClassFile, JdkImage, Obstacle, describe};
use seqwatch_testkit::{Jdk, jdks, maven_jar, stdout_of};
use tempfile::TempDir;

use crate::program::{Everything, classes_in, source, write_class};

/// Spliced classes, a probe class in `java.base`, and a program that links the classes.
struct Trial<'a> {
    jdk: &'a Jdk,
    folder: TempDir,
    names: Vec<String>,
    chooser: Everything,
    /// The methods that have code and lost a probe.
    refused: Vec<String>,
}

impl<'a> Trial<'a> {
    fn new(jdk: &'a Jdk) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let patch = format!("java.base={}", source("Quiet").parent().expect("a folder").display());
        jdk.compile([source("Quiet")], &folder.path().join("base"), &["--patch-module", &patch]);
        jdk.compile([source("Link")], &folder.path().join("classes"), &[]);
        Trial { jdk, folder, names: Vec::new(), chooser: Everything::default(), refused: Vec::new() }
    }

    fn add(&mut self, place: &str, name: &str, bytes: &[u8]) {
        describe(&ClassFile::parse(bytes).expect("a class")).unwrap_or_else(|error| panic!("{name}: {error}"));
        let spliced = self.chooser.splice(bytes, "java/lang/Quiet");
        for one in spliced.unplaced {
            match one.obstacle {
                Obstacle::Abstract | Obstacle::Native => {}
                Obstacle::Unsupported(_) if one.method == "finalize" => {}
                Obstacle::CodeTooLarge | Obstacle::PoolFull => self.refused.push(format!("{name}.{}", one.method)),
                other => panic!("{name}.{}: {other}", one.method),
            }
        }
        self.refused.dedup();
        write_class(&self.folder.path().join(place), name, spliced.bytes.as_deref().unwrap_or(bytes));
        self.names.push(name.into());
    }

    fn link(&self) -> String {
        let folder = self.folder.path();
        fs::write(folder.join("names"), self.names.join("\n")).expect("a list of classes");
        let mut java = self.jdk.tool("java");
        java.current_dir(folder).args(["-Xverify:all", "-Xshare:off", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]);
        stdout_of(java.args(["--patch-module", "java.base=base", "-cp", "classes", "Link", "names"]))
    }
}

#[test]
fn all_of_java_base() {
    for jdk in jdks() {
        let image = JdkImage::open(&jdk.home).unwrap();
        let mut trial = Trial::new(jdk);
        for name in image.classes(|_| true).into_iter().filter(|name| image.module_of(name) == Some("java.base")) {
            trial.add("base", &name, &image.find(&name).unwrap().unwrap());
        }
        let (classes, sites) = (trial.names.len(), trial.chooser.sites.len());
        println!("JDK {}: {classes} classes, {sites} sites, too large: {:?}", jdk.feature, trial.refused);
        assert!(classes > 6000 && sites > 200_000 && trial.refused.len() < 20);
        assert_eq!(trial.link().trim(), format!("linked {classes}"));

        // The check can fail: a class that only this run links is given a probe with the wrong type of argument.
        let victim = "java/util/concurrent/Phaser";
        let mut bytes =
            Everything::default().splice(&image.find(victim).unwrap().unwrap(), "java/lang/Quiet").bytes.unwrap();
        let descriptor = b"(JLjava/lang/Object;)V";
        let found = bytes.windows(descriptor.len()).rposition(|window| window == descriptor).unwrap();
        bytes[found + 1] = b'D';
        write_class(&trial.folder.path().join("base"), victim, &bytes);
        trial.names = vec![victim.into()];
        assert!(trial.link().starts_with(&format!("{victim} java.lang.VerifyError")));
    }
}

/// Java 1.1 to 1.3 with subroutines, then the compilers of Kotlin, Scala and Groovy.
#[test]
fn libraries_from_other_compilers() {
    let jars = [
        "junit:junit:3.8.1",
        "commons-collections:commons-collections:2.1",
        "org.jetbrains.kotlin:kotlin-stdlib:2.0.21",
        "org.scala-lang:scala-library:2.13.15",
        "org.apache.groovy:groovy:4.0.24",
    ]
    .map(maven_jar);
    let classes: Vec<_> = jars.iter().flat_map(|jar| classes_in(jar)).collect();
    let mut trial = Trial::new(jdks().iter().min_by_key(|jdk| jdk.feature).unwrap());
    classes.iter().for_each(|(name, bytes)| trial.add("classes", name, bytes));
    println!(
        "{} classes, {} sites, {} methods too large",
        classes.len(),
        trial.chooser.sites.len(),
        trial.refused.len()
    );
    for jdk in jdks() {
        trial.jdk = jdk;
        let output = trial.link();
        // Groovy has optional dependencies, and some of its classes cannot be linked without them.
        let (missing, rest): (Vec<_>, Vec<_>) = output.lines().partition(|line| line.contains("NoClassDefFoundError"));
        assert_eq!(rest, [format!("linked {}", classes.len() - missing.len())]);
        assert!(missing.len() < 50 && missing.iter().all(|line| line.contains("groovy")), "{missing:#?}");
    }
}
