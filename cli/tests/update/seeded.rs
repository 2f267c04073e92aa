//! Applies generated refactorings to generated programs whose diagrams are true.

use std::fmt::Write;

use fastrand::Rng;
use seqwatch_testkit::jdks;

use super::update;
use crate::project::Project;

const CASES: usize = 96;
const CLASSES: [&str; 8] = ["Stock", "Ledger", "Courier", "Mailer", "Pricing", "Vault", "Archive", "Planner"];
const METHODS: [&str; 14] = [
    "reserve",
    "book",
    "send",
    "quote",
    "archive",
    "verify",
    "release",
    "chargeCard",
    "printLabel",
    "markPaid",
    "findSlot",
    "addPoints",
    "post",
    "schedule",
];

#[derive(Clone)]
struct Call {
    class: usize,
    name: String,
    /// With the value that each is given.
    parameters: Vec<(&'static str, &'static str)>,
    is_checked: bool,
    is_drawn: bool,
    is_indirect: bool,
    is_faulty: bool,
    /// The method stays when its call goes.
    is_made: bool,
}

#[derive(Clone)]
struct Design {
    /// It ends every class's name, so that the cases can share one program.
    mark: String,
    classes: Vec<&'static str>,
    calls: Vec<Call>,
    is_mermaid: bool,
}

impl Design {
    /// Also gives the names of methods that it has not used.
    fn new(number: usize, random: &mut Rng) -> (Self, Vec<&'static str>) {
        let (mut classes, mut names) = (CLASSES.to_vec(), METHODS.to_vec());
        random.shuffle(&mut classes);
        random.shuffle(&mut names);
        let calls = (0..random.usize(4..=7)).map(|at| Call {
            class: if at < 3 { at } else { random.usize(..3) },
            name: names.pop().unwrap().into(),
            parameters: [("int item", "item"), ("String note", "\"note\"")][..random.usize(1..=2)].to_vec(),
            is_checked: at == 0 || random.bool(),
            is_drawn: at < 3 || random.bool(),
            is_indirect: false,
            is_faulty: false,
            is_made: true,
        });
        let mut calls = Vec::from_iter(calls);
        random.shuffle(&mut calls);
        (Self { mark: number.to_string(), classes, calls, is_mermaid: random.bool() }, names)
    }

    fn refactor(&mut self, kind: usize, unused: &mut Vec<&str>, random: &mut Rng) {
        let drawn =
            Vec::from_iter((0..self.calls.len()).filter(|&at| self.calls[at].is_drawn && self.calls[at].is_made));
        let choice = random.usize(..drawn.len());
        let call = &mut self.calls[drawn[choice]];
        match kind {
            0 => call.name = unused.pop().unwrap().into(),
            1 => call.name += "Now",
            2 => self.classes[call.class] = self.classes.pop().unwrap(),
            3 if call.parameters.len() == 2 => _ = call.parameters.pop(),
            3 => call.parameters.insert(random.usize(..=1), ("int copies", "1")),
            4 => call.class = (call.class + 1) % 3,
            5 => call.is_indirect = true,
            6 => self.calls.swap(drawn[choice], drawn[(choice + 1) % drawn.len()]),
            _ => call.is_made = false,
        }
    }

    fn java(&self) -> String {
        let (mark, mut text) = (&self.mark, String::new());
        let list = |call: &Call, part: fn(&(&'static str, &'static str)) -> &'static str| {
            Vec::from_iter(call.parameters.iter().map(part)).join(", ")
        };
        let (mut fields, mut body, mut helpers) = (String::new(), String::new(), String::new());
        for (at, class) in self.classes[..3].iter().enumerate() {
            let own = self.calls.iter().filter(|call| call.class == at);
            let methods =
                String::from_iter(own.map(|call| format!("void {}({}) {{}} ", call.name, list(call, |it| it.0))));
            writeln!(text, "class {class}{mark} {{ {methods}}}").unwrap();
            write!(fields, "{class}{mark} part{at} = new {class}{mark}(); ").unwrap();
        }
        for (at, call) in self.calls.iter().enumerate().filter(|(_, call)| call.is_made) {
            let values = list(call, |it| it.1).replace("item", if call.is_faulty { "item + 1" } else { "item" });
            let made = format!("part{}.{}({values});", call.class, call.name);
            if call.is_indirect {
                write!(helpers, "void step{at}(Shop{mark} shop, int item) {{ shop.{made} }} ").unwrap();
            }
            body += &if call.is_indirect { format!("new Clerk{mark}().step{at}(this, item);") } else { made };
        }
        text + &format!(
            "class Clerk{mark} {{ {helpers}}}\nclass Shop{mark} {{ {fields}void order(int item) {{ {body} }} }}\n"
        )
    }

    fn file(&self) -> String {
        format!("docs/case{}.{}", self.mark, if self.is_mermaid { "mmd" } else { "puml" })
    }

    fn diagram(&self) -> String {
        let heads = [("shop".into(), "Shop")].into_iter().chain((0..3).map(|at| (format!("p{at}"), self.classes[at])));
        let mut lines =
            vec![if self.is_mermaid { "sequenceDiagram" } else { "@startuml" }.to_owned(), "actor user".into()];
        lines.extend(heads.map(|(alias, class): (String, _)| match self.is_mermaid {
            true => format!("participant {alias} as {class}{}", self.mark),
            false => format!("participant \":{class}{}\" as {alias}", self.mark),
        }));
        let arrow = if self.is_mermaid { "->>" } else { " -> " };
        lines.push(format!("user{arrow}shop: order(?item)"));
        for call in self.calls.iter().filter(|call| call.is_drawn && call.is_made) {
            let names = Vec::from_iter(call.parameters.iter().map(|it| it.0.rsplit(' ').next().unwrap())).join(", ");
            let names = names.replace("item", if call.is_checked { "=item" } else { "item" });
            let indirect = if call.is_indirect { "<<indirect>> " } else { "" };
            lines.push(format!("shop{arrow}p{}: {indirect}{}({names})", call.class, call.name));
        }
        lines.extend((!self.is_mermaid).then(|| "@enduml".into()));
        lines.join("\n") + "\n"
    }
}

fn build(project: &Project, designs: &[Design]) {
    let calls = designs.iter().map(|it| format!("new Shop{0}().order(17); new Shop{0}().order(40);\n", it.mark));
    let main =
        format!("public class Main {{ public static void main(String[] args) {{\n{}}} }}", String::from_iter(calls));
    project.write("Main.java", String::from_iter(designs.iter().map(Design::java)) + &main);
    let _ = std::fs::remove_dir_all(project.path().join("classes"));
    project.compile(&jdks()[0], &[]);
}

#[test]
fn nine_in_ten_updates_are_the_right_edit_and_none_makes_a_faulty_value_pass() {
    let (project, mut random) = (Project::new(&[]), Rng::with_seed(19));
    let (mut designs, unused): (Vec<_>, Vec<_>) = (0..CASES).map(|number| Design::new(number, &mut random)).unzip();
    designs.iter().for_each(|design| project.write(&design.file(), design.diagram()));
    build(&project, &designs);
    assert_eq!(project.run(&jdks()[0], &["-s", "docs"]).exits(0).verdicts(), ["held"; CASES]);

    // The second third has two refactorings at once, and the last also passes a wrong value.
    for (number, (design, mut unused)) in designs.iter_mut().zip(unused).enumerate() {
        design.refactor(number % 8, &mut unused, &mut random);
        if number * 3 / CASES == 1 {
            design.refactor(random.usize(..7), &mut unused, &mut random);
        }
        let checked = design.calls.iter_mut().filter(|call| call.is_checked && call.is_drawn && call.is_made);
        checked.filter(|_| number * 3 / CASES == 2).for_each(|call| call.is_faulty = true);
    }
    build(&project, &designs);
    let outcome = update(&project);
    let after = project.run(&jdks()[0], &["-s", "docs"]).report;
    let (faulty, sound): (Vec<_>, Vec<_>) = designs.iter().partition(|it| it.calls.iter().any(|call| call.is_faulty));
    assert!(faulty.len() > CASES / 4);
    for design in faulty {
        let spec = after["specs"].as_array().unwrap().iter().find(|spec| spec["file"] == design.file()).unwrap();
        assert_ne!(spec["verdict"], "held", "{}{}", design.java(), project.read(&design.file()));
    }
    let wrong = Vec::from_iter(sound.iter().filter(|design| project.read(&design.file()) != design.diagram()));
    let shown = String::from_iter(
        wrong.iter().map(|it| format!("{}\n{}{}\n", it.java(), it.diagram(), project.read(&it.file()))),
    );
    println!("{shown}{}{} of {} updates are the right edit", outcome.stderr, sound.len() - wrong.len(), sound.len());
    assert!(wrong.len() * 10 <= sound.len());
}
