//! Follows `docs/recipes.md` on a Spring Boot service with Hibernate, H2 and Netty.
//!
//! Each section's spec goes into the file that its failure points at. A `java` block must be in the service, a `diff` plants
//! a fault in it, and a `text` block has violations that the faults must give. Spring is slow to start, so all the faults
//! are planted at once, each on a request of its own.

use std::collections::BTreeSet;
use std::fs;

use seqwatch_testkit::{class_path, jdks, maven_class_path, maven_jar, stdout_of};

use crate::others::run_and_replay;
use crate::project::{Outcome, Project, checkout};

const LIBRARIES: [&str; 4] = [
    "org.springframework.boot:spring-boot-starter-webmvc:4.0.10",
    "org.springframework.boot:spring-boot-starter-data-jpa:4.0.10",
    "com.h2database:h2:2.3.232",
    "io.netty:netty-transport:4.2.21.Final",
];
const SOURCES: [(&str, &str); 3] = [
    ("Main.java", include_str!("Main.java")),
    ("Shop.java", include_str!("Shop.java")),
    ("Prices.java", include_str!("Prices.java")),
];
const SETTINGS: &str =
    "spring.main.banner-mode=off\nlogging.level.root=error\nserver.address=127.0.0.1\nserver.port=0\n";
const REPLIES: &str = "true\ntrue\nfalse\n[2,2,2,2,2,1]\n\"PAID\"\n9\nstatus 410\nWelcome\n7\n7\n";

/// The fenced blocks of one section, each with its language.
struct Recipe(Vec<(String, String)>);

impl Recipe {
    fn all() -> Vec<Self> {
        let page = fs::read_to_string(checkout().join("docs/recipes.md")).unwrap();
        let recipes = Vec::from_iter(page.split("\n## ").skip(1).map(|section| {
            let fenced = section.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
            Self(fenced.map(|(language, code)| (language.into(), format!("{code}\n"))).collect())
        }));
        assert_eq!(recipes.len(), 9);
        recipes
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |block| block.0 == language).map(|block| &*block.1)
    }

    /// The name of its spec's file, and the spec.
    fn spec(&self) -> (&str, &str) {
        let failure = self.blocks("text").next().expect("a failure");
        let file = failure.split_once("--> ").and_then(|(_, place)| place.split_once(':')).expect("a place").0;
        let [spec] = Vec::from_iter(self.blocks("plantuml").chain(self.blocks("ocl")))[..] else {
            panic!("{file} should have one spec")
        };
        (file, spec)
    }
}

fn shop(recipes: &[Recipe]) -> Project {
    let project = Project::new(&SOURCES);
    project.write("classes/application.properties", SETTINGS);
    recipes.iter().map(Recipe::spec).for_each(|(file, spec)| project.write(file, spec));
    project
}

#[track_caller]
fn file_with(code: &str) -> &'static str {
    SOURCES.iter().find(|source| source.1.contains(code)).unwrap_or_else(|| panic!("the service lacks:\n{code}")).0
}

fn plant(project: &Project, diff: &str) {
    let without = |mark| {
        String::from_iter(diff.split_inclusive('\n').filter(|line| !line.starts_with(mark)).map(|line| &line[1..]))
    };
    project.edit(file_with(&without('+')), &without('+'), &without('-'));
}

/// Compiles the service, and runs it on each JDK.
fn runs<'a>(project: &'a Project, time_scale: &'a str) -> impl Iterator<Item = Outcome> + 'a {
    let path = class_path([project.path().join("classes")].into_iter().chain(maven_class_path(&LIBRARIES)));
    project.compile(&jdks()[0], &["--release", "17", "-parameters", "-proc:none", "-cp", &path]);
    jdks().iter().map(move |jdk| {
        let options = ["-s", "specs", "--strict", "--time-scale", time_scale];
        let outcome = run_and_replay(project, jdk, &options, &["-cp", &path, "shop.Main"]);
        assert_eq!(outcome.stdout, REPLIES, "{}", outcome.stderr);
        assert_eq!(outcome.report["diagnostics"], serde_json::json!([]), "{}", outcome.stderr);
        outcome
    })
}

/// Without what differs from run to run: the numbers of objects, threads and lines, times, and so the alignment.
fn steady(text: &str) -> String {
    text.chars().filter(|c| !c.is_ascii_digit() && !c.is_whitespace() && *c != '.').collect()
}

/// Whether the page's failure is the printed one. Its headline is exact, and below that `…` stands for any text.
fn shows(failure: &str, printed: &str) -> bool {
    let (shown, whole) = (steady(failure), steady(printed));
    let rest = shown.split('…').try_fold(&*whole, |rest, part| Some(rest.split_once(part)?.1));
    failure.lines().next() == printed.lines().next() && rest.is_some_and(|rest| rest.is_empty() || shown.ends_with('…'))
}

#[test]
fn every_recipe_holds_on_the_service() {
    let recipes = Recipe::all();
    recipes.iter().flat_map(|recipe| recipe.blocks("java")).for_each(|code| _ = file_with(code));
    for outcome in runs(&shop(&recipes), "30") {
        assert_eq!(outcome.exits(0).verdicts(), ["held"; 9]);
        for spec in outcome.report["specs"].as_array().unwrap() {
            assert!(spec["checks"].as_u64() > Some(0) && spec["inconclusive"] == 0, "{spec}");
        }
    }
}

#[test]
fn each_fault_gives_the_failure_on_the_page_and_no_other() {
    let recipes = Recipe::all();
    let project = shop(&recipes);
    recipes.iter().flat_map(|recipe| recipe.blocks("diff")).for_each(|diff| plant(&project, diff));
    // That makes the deadline 5 s, and the slow handler takes 7.
    for outcome in runs(&project, "2.5") {
        assert_eq!(outcome.exits(1).verdicts(), ["violated"; 9]);
        let mut printed = Vec::from_iter(outcome.stderr.split("\n\n").filter(|text| text.starts_with("violation: ")));
        for failure in recipes.iter().flat_map(|recipe| recipe.blocks("text")).flat_map(|text| text.split("\n\n")) {
            let at = printed.iter().position(|text| shows(failure, text));
            printed.remove(at.unwrap_or_else(|| panic!("{failure}\nis not in:\n{}", outcome.stderr)));
        }
        assert!(printed.is_empty(), "the page lacks:\n{}", printed.join("\n\n"));
        // A baseline that accepts one handler's fault must not hide another's.
        let fingerprints = outcome.violations("fingerprint");
        assert_eq!(BTreeSet::from_iter(&fingerprints).len(), fingerprints.len());
    }
}

#[test]
fn plantuml_draws_every_diagram() {
    let (recipes, plantuml) = (Recipe::all(), maven_jar("net.sourceforge.plantuml:plantuml-mit:1.2025.10"));
    let project = shop(&recipes);
    let mut java = jdks()[0].tool("java");
    java.args(["-XX:TieredStopAtLevel=1", "-Djava.awt.headless=true", "-jar"]).arg(plantuml);
    stdout_of(java.arg("-checkonly").arg(project.path().join("specs")));
}
