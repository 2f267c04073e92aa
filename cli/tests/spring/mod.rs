//! A Spring Boot service, whose beans are behind CGLIB proxies and whose repository is a JDK proxy.

use seqwatch_testkit::{Jdk, class_path, jdks, maven_class_path};

use crate::project::{Outcome, Project};

const LIBRARIES: [&str; 2] =
    ["org.springframework.boot:spring-boot-starter-data-jdbc:3.5.7", "com.h2database:h2:2.3.232"];
const SCHEMA: &str = "create table purchase (id bigint auto_increment primary key, customer varchar, quantity int)";

fn watch(project: &Project, jdk: &Jdk) -> Outcome {
    let path = class_path([project.path().join("classes")].into_iter().chain(maven_class_path(&LIBRARIES)));
    project.compile(jdk, &["-parameters", "-proc:none", "-cp", &path]);
    project.run_java(
        jdk,
        &["-s", "shop.md", "-s", "shop.ocl", "--strict"],
        &["-XX:TieredStopAtLevel=1", "-cp", &path, "shop.Shop"],
    )
}

fn holds_and_a_fault_is_caught(jdk: &Jdk) {
    let project = Project::new(&[
        ("Shop.java", include_str!("Shop.java")),
        ("shop.md", include_str!("shop.md")),
        ("shop.ocl", include_str!("shop.ocl")),
        ("classes/schema.sql", SCHEMA),
        ("classes/application.properties", "spring.main.banner-mode=off\nlogging.level.root=error\n"),
    ]);
    let held = watch(&project, jdk);
    assert_eq!(held.exits(0).stdout, "placed\nplaced\nsold out, with 2 kept\nplaced\n");
    assert_eq!(held.verdicts(), ["held"; 7]);
    assert_eq!(held.report["specs"][4]["checks"], 4);

    project.edit("Shop.java", "mailer.confirm(saved.id())", "mailer.confirm(quantity == 3 ? 0 : saved.id())");
    project.edit("Shop.java", "left -= quantity", "left -= Math.max(2, quantity)");
    let faulty = watch(&project, jdk);
    faulty.exits(1).says("no thread called mailer.confirm(2)").says("taken");
    assert_eq!(faulty.report["violations"].as_array().map(Vec::len), Some(2), "{}", faulty.stderr);
}

#[test]
fn a_spring_boot_service_holds_and_its_faults_are_caught() {
    holds_and_a_fault_is_caught(&jdks()[0]);
}

#[test]
#[ignore = "Spring takes long to start"]
fn soak_a_spring_boot_service_on_every_jdk() {
    jdks().iter().for_each(holds_and_a_fault_is_caught);
}
