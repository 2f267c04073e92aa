//! Which classes a name means, and classes that are loaded in unusual ways or cannot take probes.

use seqwatch_testkit::{class_path, jdks};

use super::{classes, run};
use crate::project::Project;

fn cart(package: &str, total: i32) -> String {
    format!("package {package}; public class Cart {{ public int total() {{ return {total}; }} }}")
}

#[test]
fn a_simple_name_prefers_a_class_folder_to_a_jar_that_loads_first() {
    let main = "public class Main { public static void main(String[] args) {
        new lib.Cart().total(); new shop.Cart().total(); } }";
    let project = Project::new(&[("cart.ocl", "context Cart::total() : Integer\n  post: result = 1\n")]);
    let (first, folder) = (&jdks()[0], |name| project.path().join(name));
    let sources = [("Main.java", main), ("lib/Cart.java", &cart("lib", 2)), ("shop/Cart.java", &cart("shop", 1))];
    first.compile_text(&sources, &folder("classes"), &["--release", "17"]);
    project.finish(first.tool("jar").args(["cf", "lib.jar", "-C", "classes", "lib"])).exits(0);
    std::fs::create_dir(folder("more")).unwrap();
    std::fs::rename(folder("classes/lib"), folder("more/lib")).unwrap();
    for jdk in jdks() {
        let with = |entries: &[&str]| run(&project, jdk, &["-s", "cart.ocl"], &["-cp", &class_path(entries), "Main"]);
        assert_eq!(with(&["lib.jar", "classes", "."]).exits(0).report["specs"][0]["checks"], 1);
        with(&["more", "classes"]).exits(2).says("could mean lib.Cart or shop.Cart");
    }
}

#[test]
fn two_loaders_have_a_class_each_and_neither_is_pinned() {
    let project = Project::new(&[("plugin.ocl", "context Plugin::run()\n  post: version = 1 and name().size() > 0\n")]);
    for (folder, members) in [("one", "int version = 1;"), ("two", "long padding; short version = 2;")] {
        let plugin = format!(
            "public class Plugin implements Runnable {{
            {members} String name() {{ return \"p\"; }} public void run() {{}} }}"
        );
        jdks()[0].compile_text(&[("Plugin.java", &plugin)], &project.path().join(folder), &["--release", "17"]);
    }
    for jdk in jdks() {
        let outcome = run(&project, jdk, &["-s", "plugin.ocl"], &["-cp", classes(), "Traps", "loaders"]);
        assert_eq!(outcome.exits(1).stdout, "unloaded\n".repeat(2));
        assert_eq!(outcome.report["specs"][0]["checks"], 2);
        assert_eq!(outcome.report["violations"][0]["count"], 1);
    }
}

#[test]
fn a_named_module_without_debug_information_is_watched() {
    let main = "package shop; public class Main { public static void main(String[] args) { new Cart().total(); } }";
    let project = Project::new(&[("cart.ocl", "context Cart::total() : Integer\n  post: result = 1\n")]);
    let sources =
        [("module-info.java", "module shop {}"), ("shop/Main.java", main), ("shop/Cart.java", &cart("shop", 2))];
    jdks()[0].compile_text(&sources, &project.path().join("modules/shop"), &["--release", "17", "-g:none"]);
    for jdk in jdks() {
        let outcome = run(&project, jdk, &["-s", "cart.ocl"], &["-p", "modules", "-m", "shop/shop.Main"]);
        outcome.exits(1).says("shop.Cart.total(Unknown Source)");
    }
}

#[test]
fn a_method_that_cannot_take_a_probe_makes_its_spec_an_error() {
    // Each statement is three bytes, which leaves no room under the limit of 64 KB.
    let main = format!(
        "public class Main {{ static int big(int n) {{ {} return n; }}
        public static void main(String[] args) {{ System.out.println(big(0)); }} }}",
        "n++;".repeat(21_843)
    );
    let project =
        Project::new(&[("Main.java", &main), ("big.ocl", "context Main::big(n : Integer) : Integer\n  pre: n = 0\n")]);
    project.compile(&jdks()[0], &["--release", "17"]);
    for jdk in jdks() {
        let outcome = run(&project, jdk, &["-s", "big.ocl"], &["-cp", "classes", "Main"]);
        assert_eq!(outcome.exits(3).says("Main could not be watched: in `big`").verdicts(), ["error"]);
        assert_eq!(outcome.stdout, "21843\n");
    }
}

#[test]
fn mavens_own_classes_are_watched_only_when_named_in_full() {
    for (name, status) in [("MavenCli", 3), ("org::apache::maven::cli::MavenCli", 1)] {
        let project = Project::new(&[("maven.ocl", &format!("context {name}\n  inv: false\n"))]);
        project.seqwatch(&["run", "-s", "maven.ocl", "--", "mvn", "--version"]).exits(status);
    }
}

#[test]
fn a_class_of_a_source_file_can_be_named_before_it_loads() {
    let main = "package shop; public class Main {
        enum Size { SMALL, LARGE }
        static void order(String name) {}
        public static void main(String[] args) { order(\"LARGE\"); } }";
    let spec = "context Main::order(name : String)\n  pre: name = Size::LARGE.name()\n";
    let project = Project::new(&[("shop/Main.java", main), ("order.ocl", spec)]);
    for jdk in jdks() {
        assert_eq!(run(&project, jdk, &["-s", "order.ocl"], &["shop/Main.java"]).exits(0).verdicts(), ["held"]);
    }
}

#[test]
fn a_class_that_cannot_take_a_probe_stops_only_the_specs_that_need_it() {
    let main = format!(
        "public class Main {{ static class Cart {{ void add(int n) {{}} }}
        static void big(java.util.List<String> list, int n) {{ {} list.add(null); }}
        public static void main(String[] args) {{ new Cart().add(1); }} }}",
        "n++;".repeat(21_840)
    );
    let project = Project::new(&[
        ("Main.java", &main),
        ("cart.ocl", "context Cart::add(n : Integer)\n  pre: n > 0\n"),
        ("list.ocl", "context ArrayList::add(e : OclAny) : Boolean\n  post: result\n"),
    ]);
    project.compile(&jdks()[0], &[]);
    let with = |specs| run(&project, &jdks()[0], &["-s", specs], &["-cp", "classes", "Main"]);
    assert_eq!(with("cart.ocl").exits(0).verdicts(), ["held"]);
    assert_eq!(with(".").exits(3).says("Main calls its `add` in `big`").verdicts(), ["held", "error"]);
}

#[test]
fn a_jar_is_the_programs_own_if_its_classes_are_in_the_folder_beside_it() {
    let main = "public class Main { public static void main(String[] args) {
        new lib.Cart().total(); new shop.Cart().total(); } }";
    let project = Project::new(&[("cart.ocl", "context Cart::total() : Integer\n  post: result = 1\n")]);
    let (jdk, classes) = (&jdks()[0], project.path().join("my app/target/classes"));
    let sources = [("Main.java", main), ("lib/Cart.java", &cart("lib", 2)), ("shop/Cart.java", &cart("shop", 1))];
    jdk.compile_text(&sources, &classes, &[]);
    let jar = |name, entry| project.finish(jdk.tool("jar").args(["cf", name, "-C"]).arg(&classes).arg(entry));
    jar("lib.jar", "lib").exits(0);
    std::fs::remove_dir_all(classes.join("lib")).unwrap();
    jar("my app/target/app.jar", ".").exits(0);
    let path = class_path(["lib.jar", "my app/target/app.jar"]);
    assert_eq!(run(&project, jdk, &["-s", "cart.ocl"], &["-cp", &path, "Main"]).exits(0).verdicts(), ["held"]);
}

#[test]
fn hidden_and_boot_classes_are_checked() {
    let main = r#"public class Main { public static void main(String[] args) throws Exception {
        new shop.Cart().total();
        byte[] bytes = Main.class.getResourceAsStream("Secret.class").readAllBytes();
        for (int copy = 0; copy < 2; copy++) {
            Class<?> hidden = java.lang.invoke.MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            ((Runnable) hidden.getConstructor().newInstance()).run();
        } } }"#;
    let secret = "public class Secret implements Runnable { static { new Secret().run(); }
        int runs; public void run() { runs += 2; } }";
    let spec = "context Cart::total() : Integer\n  post: result = 1\ncontext Secret::run()\n  post: runs = 1\n";
    let (project, boot) = (Project::new(&[("all.ocl", spec)]), cart("shop", 2));
    let folder = |name| project.path().join(name);
    let sources = [("Main.java", main), ("Secret.java", secret), ("shop/Cart.java", &boot)];
    jdks()[0].compile_text(&sources, &folder("classes"), &["--release", "17"]);
    std::fs::create_dir(folder("boot")).unwrap();
    std::fs::rename(folder("classes/shop"), folder("boot/shop")).unwrap();
    for jdk in jdks() {
        let outcome = run(&project, jdk, &["-s", "all.ocl"], &["-Xbootclasspath/a:boot", "-cp", "classes", "Main"]);
        assert_eq!(outcome.exits(1).verdicts(), ["violated"; 2]);
        assert_eq!(outcome.report["specs"][1]["checks"], 4);
    }
}

#[test]
fn a_method_reference_is_seen_although_an_archive_has_its_class() {
    let main = "public class Main { static void wipe(java.util.BitSet bits) {
            java.util.function.Consumer<java.util.BitSet> clear = java.util.BitSet::clear; clear.accept(bits); }
        public static void main(String[] args) { wipe(new java.util.BitSet()); } }";
    let spec = "@startuml\n[-> Main : wipe(..)\nMain -> BitSet : clear()\n@enduml\n";
    let project = Project::new(&[("Main.java", main), ("wipe.puml", spec)]);
    project.compile(&jdks()[0], &["--release", "17"]);
    project.finish(jdks()[0].tool("jar").args(["cf", "app.jar", "-C", "classes", "."])).exits(0);
    for jdk in jdks() {
        project.finish(jdk.tool("java").args(["-XX:ArchiveClassesAtExit=app.jsa", "-cp", "app.jar", "Main"])).exits(0);
        let java = ["-Xshare:on", "-XX:SharedArchiveFile=app.jsa", "-cp", "app.jar", "Main"];
        assert_eq!(run(&project, jdk, &["-s", "wipe.puml"], &java).exits(0).verdicts(), ["held"]);
    }
}
