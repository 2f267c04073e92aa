//! The JUnit tests that we write, in a real Maven build.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use seqwatch_testkit::jdks;

use super::drive::{DOOR, DOOR_SPEC, WALK, drive};
use super::{correct_buffer, seqwatch};
use crate::project::{Outcome, Project, checkout};

const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>generated</artifactId><version>0</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency>
  <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.13.4</version><scope>test</scope>
</dependency></dependencies>
<build><plugins>
  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.0</version><configuration>
    <compilerArgs><arg>-Xlint:all,-options</arg><arg>-Werror</arg></compilerArgs>
  </configuration></plugin>
  <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.3</version></plugin>
</plugins></build></project>";

/// A correct buffer, with its generated tests where Maven looks for them.
fn maven_project() -> Project {
    let project = correct_buffer();
    project.write("pom.xml", POM);
    project.write("src/main/java/Buffer.java", project.read("Buffer.java"));
    seqwatch(&project, &jdks()[0], &["testgen", "buffer.puml", "--out", "src/test/java"]).exits(0);
    project
}

fn mvn_test(project: &Project) -> Outcome {
    project.finish(Command::new("mvn").args(["-B", "test"]).env("JAVA_HOME", &jdks()[0].home))
}

#[test]
fn generated_tests_pass_under_maven_with_no_warning() {
    let (project, jdk) = (maven_project(), &jdks()[0]);
    let fares = std::fs::read_to_string(checkout().join("examples/fares/Fares.java")).unwrap();
    for (name, text) in [("Door.java", DOOR), ("Fares.java", &fares)] {
        project.write(name, text);
        project.write(&format!("src/main/java/{name}"), text);
    }
    project.write("buffer.puml", DOOR_SPEC);
    project.write(
        "fares.ocl",
        "context Fares::cents(kilometres : Integer, ticket : Ticket) : Integer post: result >= 150",
    );
    project.compile(jdk, &[]);
    let out = ["--out", "src/test/java", "--inputs", "30"];
    drive(&project, jdk, &[&WALK[..], &out].concat()).exits(0);
    drive(&project, jdk, &[&["--method", "Fares.cents(1..99, _)"], &out[..]].concat()).exits(0);
    let java = jdk.home.join("bin/java");
    let program = [
        "drive",
        "-s",
        "fares.ocl",
        "--out",
        "src/test/java",
        "--goal",
        "100",
        "--arg",
        "5",
        "--stdin",
        "RETURN",
        "--",
    ];
    seqwatch(&project, jdk, &[&program[..], &[java.to_str().unwrap(), "-cp", "classes", "Fares"]].concat()).exits(0);
    let built = mvn_test(&project);
    for class in ["BufferSequencesTest", "DoorWalksTest", "FaresInputsTest", "ProgramInputsTest"] {
        let line = built.exits(0).stdout.lines().find(|line| line.contains("Tests run") && line.contains(class));
        assert!(line.is_some_and(|line| !line.contains("Tests run: 0")), "{class}\n{}", built.stdout);
    }
}

#[test]
#[ignore = "takes minutes"]
fn soak_generated_tests_pass_100_times_while_every_core_is_busy() {
    let on_locks = "public class Buffer extends java.util.concurrent.ArrayBlockingQueue<Integer> {
        private static final long serialVersionUID = 1;
        public Buffer(int capacity) { super(capacity); }
        public int get() throws InterruptedException { return take(); }
    }";
    let (project, is_over) = (maven_project(), AtomicBool::new(false));
    let tests = project.read("src/test/java/BufferSequencesTest.java");
    let count = 100 * tests.matches("@Test").count();
    project.write(
        "src/test/java/BufferSequencesTest.java",
        tests.replace("@Test", "@org.junit.jupiter.api.RepeatedTest(100)"),
    );
    let outcomes = std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let on_monitor = mvn_test(&project);
        project.write("src/main/java/Buffer.java", on_locks);
        let outcomes = [on_monitor, mvn_test(&project)];
        is_over.store(true, Ordering::Relaxed);
        outcomes
    });
    for outcome in outcomes {
        assert!(outcome.exits(0).stdout.contains(&format!("Tests run: {count}, Failures: 0")), "{}", outcome.stdout);
    }
}
