//! `--redact` holds for everything that a run writes.

use seqwatch_testkit::jdks;

use crate::project::Project;

const VAULT: &str = r#"
public class Main {
    String password = "hunter" + 2;
    int pin = 47110815;
    void open() {}
    void lock() {}
    void peek() {}
    void count(int visitors) {}
    boolean isSound() { throw new IllegalStateException("weak: " + password); }

    public static void main(String[] args) {
        Main vault = new Main();
        vault.open();
        vault.lock();
        vault.peek();
        vault.count(-12345);
    }
}"#;
const SPECS: &str = "context Main::open()
  pre: password.toUpperCase() = 'ADA'
context Main::lock()
  post: pin + 1 = 0
context Main::peek()
  pre: isSound()
context Main::count(visitors : Integer)
  pre: visitors > 0";

#[test]
fn no_output_has_a_redacted_value_or_what_was_made_of_it() {
    let project = Project::new(&[("Main.java", VAULT), ("vault.ocl", SPECS)]);
    project.compile(&jdks()[0], &[]);
    let secrets = ["hunter2", "HUNTER2", "4711081"];
    let open = project.run(&jdks()[0], &["-s", "vault.ocl"]);
    assert!(secrets.iter().all(|secret| open.stderr.contains(secret)), "{}", open.stderr);

    let options =
        ["-s", "vault.ocl", "--redact", "password", "--redact", "pin", "--junit", "j.xml", "--sarif", "s.sarif"];
    for (more, files) in [(&[][..], 3), (&["--record", "run.jsonl"], 4)] {
        let outcome = project.run(&jdks()[0], &[&options, more].concat());
        assert_eq!(outcome.exits(1).says("-12345").verdicts(), open.verdicts());
        let written = ["report.json", "j.xml", "s.sarif", "run.jsonl"][..files].iter().map(|file| project.read(file));
        for text in written.chain([outcome.stderr]) {
            assert!(!secrets.iter().any(|secret| text.contains(secret)), "{text}");
        }
    }
}
