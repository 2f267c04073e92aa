//! A probed program behaves as it did: output, exceptions, their messages and stack traces, locks and compilation.

use seqwatch_classfile::{ClassFile, add_field};
use seqwatch_testkit::{jdks, stdout_of};

use crate::program::{Program, source};

#[test]
fn messages_and_stack_traces_stay_the_same_with_debug_information() {
    for jdk in jdks() {
        let output = Program::compile(jdk, &[source("Behaviour")], &["-g"]).assert_unchanged("Behaviour");
        for text in ["\"reassigned\" is null", "return value of", "array[Behaviour.index()]", "collected true"] {
            assert!(output.contains(text), "no {text} in {output}");
        }
    }
}

#[test]
fn messages_stay_the_same_without_debug_information() {
    for jdk in jdks() {
        let output = Program::compile(jdk, &[source("Behaviour")], &["-g:none"]).assert_unchanged("Behaviour");
        assert!(output.contains("<local3>") && output.contains("\"this.next\" is null"), "{output}");
    }
}

#[test]
fn classes_of_java_1_1_behave_the_same() {
    for jdk in jdks() {
        let mut program = Program::compile(jdk, &[source("Locks"), source("Events")], &["--release", "8"]);
        program.set_version(45);
        program.assert_unchanged("Locks");
        let log = program.run(&["-Dlog=true", "-DsuperThrows=true", "Events"]);
        assert!(log.lines().eq(include_str!("events.txt").lines()), "{log}");
    }
}

#[test]
fn code_before_super_behaves_the_same() {
    for jdk in jdks().iter().filter(|jdk| jdk.feature >= 25) {
        let output = Program::compile(jdk, &[source("Modern")], &["-g"]).assert_unchanged("Modern");
        assert!(output.contains("base short") && output.contains("negative"), "{output}");
    }
}

#[test]
fn methods_with_monitors_are_still_compiled_and_release_them_if_a_probe_throws() {
    for jdk in jdks() {
        let mut program = Program::compile(jdk, &[source("Locks")], &[]);
        let plain = program.assert_unchanged("Locks");
        for compiler in ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"] {
            let only = "-XX:CompileCommand=compileonly,Locks::locked*";
            let log =
                program.run(&[compiler, "-Xcomp", only, "-XX:+PrintCompilation", "-Xlog:monitormismatch", "Locks"]);
            assert!(log.contains(plain.trim()));
            let log = log.lines().filter(|line| !line.to_lowercase().contains("exclud")).collect::<Vec<_>>().join("\n");
            assert!(log.contains("Locks::lockedTwice"), "{log}");
            assert!(["SKIPPED", "not compilable", "mismatch"].iter().all(|trouble| !log.contains(trouble)), "{log}");
        }
        assert_eq!(program.run(&["Locks", "overflow"]), "sum 14, overflows 6, holds false\n");
    }
}

#[test]
fn type_annotations_follow_their_instructions() {
    let jdk = &jdks()[0];
    let mut program = Program::compile(jdk, &[source("Behaviour")], &[]);
    program.splice();
    let listing = stdout_of(jdk.tool("javap").args(["-v", "-cp"]).arg(program.folder.path()).arg("Behaviour"));
    let method = listing.split("\n\n").find(|part| part.contains(" annotated(")).expect("the method");
    let number = |key: &str| method.split(key).nth(1).and_then(|rest| rest.split([',', '\n']).next()).expect("the key");
    assert!(method.contains(&format!(" {}: new ", number("NEW, offset="))), "{method}");
    assert!(
        method.contains(&format!(" {}: aload_1", number("LOCAL_VARIABLE, {start_pc=").parse::<u32>().unwrap() + 4))
    );
    let entry: usize = number("exception_index=").parse().unwrap();
    let table = method.split("target type\n").nth(1).expect("an exception table");
    assert!(table.lines().nth(entry).unwrap().ends_with("RuntimeException") && entry > 0, "{method}");
}

#[test]
fn an_added_field_can_be_used_and_leaves_serialization_alone() {
    let main = r#"public class Kept implements java.io.Serializable {
        int own;
        public static void main(String[] args) throws Exception {
            System.out.println(java.io.ObjectStreamClass.lookup(Kept.class));
            for (var field : Kept.class.getDeclaredFields())
                if (field.isSynthetic()) System.out.println(field + " = " + field.get(new Kept()));
        }
    }"#;
    let jdk = &jdks()[0];
    let mut program = Program::compile(jdk, &[], &[]);
    jdk.compile_text(&[("Kept.java", main)], program.folder.path(), &[]);
    let plain = program.run(&["Kept"]);
    program.edit(|_, bytes| {
        let added = add_field(&ClassFile::parse(&bytes).unwrap(), "$id", "J").unwrap();
        assert!(add_field(&ClassFile::parse(&added).unwrap(), "$id", "J").is_err());
        added
    });
    assert_eq!(program.run(&["Kept"]), format!("{plain}private transient long Kept.$id = 0\n"));
}
