//! The draft of a service with entities and a repository that a framework implements, and the edit that comes next.

use seqwatch_testkit::jdks;

use crate::project::Project;

const CLINIC: &str = r#"
class Pet {
    long id;
    int age;
    String name;
    Pet(long id, int age) { this.id = id; this.age = age; name = "pet " + id; }
    long getId() { return id; }
    String getName() { return name; }
    boolean isYoung() { return age < 2; }
    void touch() { age += 0; }
}
class Visit { int fee; Visit(int fee) { this.fee = fee; } }
interface Pets { void save(Pet pet); }
class Desk {
    Visit book(long id) { return new Visit((int) id); }
    void vaccinate() {}
    void bill() {}
    void greet() {}
}
class Clinic {
    static int turn;
    Desk desk = new Desk();
    Pets pets = (Pets) java.lang.reflect.Proxy.newProxyInstance(Pets.class.getClassLoader(), new Class<?>[] {Pets.class}, new Orm());
    void admit(Pet pet) {
        pet.getName();
        if (turn++ % 3 == 0) desk.greet();
        if (pet.isYoung()) desk.vaccinate();
        if (desk.book(pet.getId()).fee > 102) desk.bill();
        pets.save(pet);
    }
}
class Orm implements java.lang.reflect.InvocationHandler {
    public Object invoke(Object proxy, java.lang.reflect.Method method, Object[] arguments) {
        ((Pet) arguments[0]).touch();
        return null;
    }
}
public class Main {
    public static void main(String[] args) {
        Clinic clinic = new Clinic();
        for (int round = 0; round < 40; round++) clinic.admit(new Pet(100 + round, round % 4));
    }
}"#;

fn recorded() -> Project {
    let project = Project::new(&[("Main.java", CLINIC)]);
    project.compile(&jdks()[0], &[]);
    let watch = ["Clinic", "Desk", "Pet", "Pets", "Visit"].map(|class| ["--watch", class]);
    project.run(&jdks()[0], &[&["--record", "run.trace"], watch.as_flattened()].concat()).exits(0);
    project
}

#[test]
fn queries_and_the_framework_are_left_out_and_an_opt_has_its_guard() {
    let project = recorded();
    let outcome = project.seqwatch(&["draft", "run.trace", "--method", "Clinic.admit"]);
    assert_eq!(outcome.exits(0).says("left out Pet.getName: no call depends").stdout, include_str!("clinic.puml"));
    project.seqwatch(&["draft", "run.trace", "--method", "Clinic.admit", "-o", "admit.mmd"]).exits(0);
    project.run(&jdks()[0], &["-s", "admit.mmd", "--strict"]).exits(0);
    project.edit("Main.java", "if (pet.isYoung())", "if (pet.isYoung() && turn < 30)");
    project.compile(&jdks()[0], &[]);
    assert_eq!(project.run(&jdks()[0], &["-s", "admit.mmd"]).exits(1).violations("code"), ["skipped-branch"]);
}

#[test]
fn a_guard_on_the_fields_of_an_argument_or_a_result_needs_no_new_run() {
    let project = recorded();
    let check = |young: &str, dear: &str| {
        let body = format!(
            "[-> Clinic : admit(?pet)\nopt {{pet.age < {young}}}\nClinic -> Desk : vaccinate()\nend\nClinic -> Desk : book(id)\n\
             Desk --> Clinic : returns ?visit\nopt {{visit.fee > {dear}}}\nClinic -> Desk : bill()\nend"
        );
        project.write("admit.puml", format!("@startuml\n{body}\n@enduml\n"));
        project.seqwatch(&["check", "--strict", "--json", "report.json", "-s", "admit.puml", "run.trace"])
    };
    assert_eq!(check("2", "102").exits(0).report["specs"][0]["checks"], 40);
    assert_eq!(check("3", "102").exits(1).violations("code"), ["skipped-branch"]);
    assert_eq!(check("2", "138").exits(1).violations("code"), ["false-guard"]);
}

#[test]
fn the_order_of_a_beans_setters_makes_no_states() {
    let bean = "class Pet { int age, size; void setAge(int it) { age = it; } void setSize(int it) { size = it; } }
        public class Main { public static void main(String[] args) { Pet pet = new Pet(); pet.setAge(1); pet.setSize(2); } }";
    let project = Project::new(&[("Main.java", bean)]);
    project.compile(&jdks()[0], &[]);
    project.run(&jdks()[0], &["--record", "run.trace", "--watch", "Pet"]).exits(0);
    let draft = project.seqwatch(&["draft", "run.trace", "--class", "Pet"]);
    assert!(draft.exits(0).stdout.contains("only one state") && !draft.stdout.contains("After"), "{}", draft.stdout);
}

#[test]
fn a_state_inside_a_call_is_drawn_and_what_no_lifeline_could_name_is_not() {
    let job = "class Job implements Comparable<Job> {
            enum Phase { NEW, RUNNING, DONE }
            Phase phase = Phase.NEW;
            void run(Log log) { phase = Phase.RUNNING; work(log); phase = Phase.DONE; }
            void work(Log log) { new Object() {}.hashCode(); new java.util.TreeSet<Job>().add(new Job()); log.note(); }
            public int compareTo(Job other) { return 0; }
        }
        class Log { void note() {} }
        public class Main { public static void main(String[] args) { new Job().run(new Log()); } }";
    let project = Project::new(&[("Main.java", &format!("package jobs; {job}"))]);
    project.compile(&jdks()[0], &[]);
    project
        .run_java(&jdks()[0], &["--record", "run.trace", "--watch", "jobs.*"], &["-cp", "classes", "jobs.Main"])
        .exits(0);
    let machine = project.seqwatch(&["draft", "run.trace", "--class", "Job"]);
    assert!(machine.exits(0).stdout.contains("New --> Running : run\nRunning --> Done : run\n"), "{}", machine.stdout);
    let method = project.seqwatch(&["draft", "run.trace", "--method", "Job.run"]);
    assert!(
        method.exits(0).stdout.contains("note()")
            && !method.stdout.contains("Object")
            && !method.stdout.contains("compareTo"),
        "{}",
        method.stdout
    );
}
