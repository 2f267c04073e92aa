//! Expressions see the program's values as the program does, and never harm it.

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

/// Runs the program on each JDK, with the files after the first as its specs.
fn run(files: &[(&str, &str)], options: &[&str], flags: &[&str], check: impl Fn(&Outcome)) {
    let project = Project::new(files);
    project.compile(&jdks()[0], &[]);
    let specs = files[1..].iter().flat_map(|&(name, _)| ["-s", name]);
    let options: Vec<&str> = specs.chain(options.iter().copied()).collect();
    for jdk in jdks() {
        check(&project.run_java(jdk, &options, &[flags, &["-cp", "classes", "Main"]].concat()));
    }
}

#[test]
fn a_query_gets_the_very_string_or_box() {
    let java = r#"
import java.util.*;
public class Main {
    static class Seen {
        final Set<Object> keys = Collections.newSetFromMap(new IdentityHashMap<>());
        Object last;
        void add(Object key) { keys.add(last = key); }
        void addFirst(Object first, Object second) { keys.add(first); }
        void finish() {}
        boolean has(Object key) { return keys.contains(key); }
        int unit(String text, int at) { return text.charAt(at); }
    }
    public static void main(String[] args) {
        Seen seen = new Seen();
        for (Object key : List.of("abc", 1000, 2.5, 7L, "\uD83D", new String("abc"))) seen.add(key);
        for (int n = 0; n < 20; n++) seen.add(5000 + n);
        seen.addFirst(new String("x"), new String("x"));
        seen.finish();
    }
}"#;
    let contract = r"
context Seen::add(key : Object)
  post: has(key) and (last@pre = null or has(last@pre)) and keys->forAll(k | has(k))
  post: key = '\ud83d' implies unit('a' + key.toString(), 1) = 55357
context Seen::addFirst(first : Object, second : Object)
  post: has(first) and not has(second)
";
    let machine = "@startuml\n' seqwatch: context Seen\n[*] --> Empty\nEmpty --> Used : add(?first)\n\
        Used --> Used : add(..)\nUsed --> Done : finish() [has(first)]\n@enduml\n";
    run(
        &[("Main.java", java), ("seen.ocl", contract), ("seen.puml", machine)],
        &["--strict"],
        &["-Xcheck:jni"],
        |it| {
            assert_eq!(it.exits(0).verdicts(), ["held"; 3]);
            assert!(!it.stdout.contains("WARNING"), "{it:?}");
        },
    );
}

#[test]
fn each_loader_has_its_own_statics() {
    let java = r#"
import java.net.*;
public class Main {
    public static class Total { static int sum; }
    public static class Ids {
        static int last;
        public static int next() { Total.sum += 2; return ++last; }
    }
    public static void main(String[] args) throws Exception {
        URL[] path = {new java.io.File("classes").toURI().toURL()};
        for (int copy = 0; copy < 2; copy++) {
            Class<?> ids = new URLClassLoader(path, null).loadClass("Main$Ids");
            for (int n = 0; n < 3; n++) ids.getMethod("next").invoke(null);
        }
    }
}"#;
    let contract = "context Ids::next() : Integer\n  post: last = last@pre + 1 and Total::sum = Total::sum@pre + 2\n";
    run(&[("Main.java", java), ("ids.ocl", contract)], &["--strict"], &[], |it| {
        assert_eq!(it.exits(0).report["specs"][0]["checks"], 6);
    });
}

#[test]
fn a_filter_lets_go_of_dead_objects() {
    let java = "
public class Main {
    static class Counter { long count; void add(int amount) { count += amount; } }
    static Counter last;
    public static void main(String[] args) {
        for (int n = 0; n < 500_000; n++) (last = new Counter()).add(1);
    }
}";
    let contract = "context Counter::add(amount : Integer)\n  post: count = count@pre + amount\n";
    run(&[("Main.java", java), ("add.ocl", contract)], &[], &["-Xmx32m", "-XX:+UseSerialGC"], |it| {
        assert_eq!(it.exits(0).report["specs"][0]["checks"], 500_000);
    });
}

#[test]
fn recursion_stops_before_the_stack_ends() {
    let java = "public class Main { void run() {} public static void main(String[] args) { new Main().run(); } }";
    let contract = "context Main\n  def: down(n : Integer) : Integer = if n = 0 then 0 else 1 + down(n - 1) endif\n\
        context Main::run()\n  pre: down(200000) > 0\n";
    run(&[("Main.java", java), ("deep.ocl", contract)], &["--limit", "recursion=1000000"], &[], |it| {
        it.exits(3).says("deeper than the thread's stack allows").says("-Xss");
    });
}

#[test]
fn matches_agrees_with_java() {
    let java = r#"
public class Main {
    static boolean test(String text, String pattern) { return text.matches(pattern); }
    public static void main(String[] args) {
        String[] patterns = {"(?U)\\w+", "(?iu)\u00e9", "(?i)\u00e9", "(?i)[^a]", ".*", "(?s).*", "a$\\s", "a$", "(?m)a\\s^",
            "(?d).", "(?x) a", "[a-z&&[^a]]", "a*+a", "\\s", "\\W", "(?<n>a)|\\.", "a{1,2}?", "[^a]", "\\uD83D"};
        String[] texts = {"", "a", "A", "aa", "\u00c9", "\u2028", "\u0085", "\r", "a\n", "\u000b", "\uD83D", "\uD83D\uDE00"};
        for (String pattern : patterns) for (String text : texts) test(text, pattern);
    }
}"#;
    let contract =
        "context Main::test(text : String, pattern : String) : Boolean\n  post: result = text.matches(pattern)\n";
    run(&[("Main.java", java), ("test.ocl", contract)], &["--strict"], &[], |it| {
        assert_eq!(it.exits(0).report["specs"][0]["checks"], 19 * 12);
    });
}

#[test]
fn an_exception_needs_no_import() {
    let java = r#"
public class Main {
    int count;
    void read() throws java.io.IOException { count++; throw new java.io.FileNotFoundException(); }
    void parse() throws java.text.ParseException { count++; }
    public static void main(String[] args) throws Exception {
        new Main().parse();
        try { new Main().read(); } catch (java.io.IOException expected) {}
    }
}"#;
    let contract = "context Main::read()\n  throws IOException: count = 0\n  throws FileNotFoundException: count = 2\n\
        context Main::parse()\n  post: count = 1\n  throws ParseException: count = 0\n";
    let diagram = "@startuml\nactor User\nUser -> Main : read()\nMain --> User : throws IOException\n@enduml\n";
    run(&[("Main.java", java), ("main.ocl", contract), ("read.puml", diagram)], &[], &[], |it| {
        assert_eq!(it.exits(1).verdicts(), ["violated", "held", "held"], "{it:?}");
        assert_eq!(it.violations("spec").len(), 2);
        assert!(!it.report.to_string().contains("unknown_types"), "{it:?}");
    });
}
