//! A built Spring Boot project with 500 specs of every kind.

use std::fs;
use std::path::Path;

use anyhow::Result;
use seqwatch_testkit::{class_path, maven_class_path};

use crate::shell;

const LIBRARIES: [&str; 2] = [
    "org.springframework.boot:spring-boot-starter-webmvc:4.0.10",
    "org.springframework.boot:spring-boot-starter-data-jpa:4.0.10",
];

/// Each has the files below, with its number for `#`.
const FEATURES: usize = 100;

const FILES: [(&str, &str); 11] = [
    (
        "src/main/java/shop/f#/Order#.java",
        "package shop.f#;\nimport java.util.*;\n@jakarta.persistence.Entity public class Order# {\n\
         public enum Status { NEW, PAID, SHIPPED }\n public record Line(String item, int cents) {}\n\
         Status status = Status.NEW;\n final List<Line> lines = new ArrayList<>();\n\
         public void add(String item, int cents) { lines.add(new Line(item, cents)); }\n\
         public int total() { return lines.stream().mapToInt(Line::cents).sum(); }\n\
         public void pay() { status = Status.PAID; }\n public void ship() { status = Status.SHIPPED; }\n}\n",
    ),
    (
        "src/main/java/shop/f#/Orders#.java",
        "package shop.f#;\nimport org.springframework.data.jpa.repository.JpaRepository;\n\
         public interface Orders# extends JpaRepository<Order#, Long> {}\n",
    ),
    (
        "src/main/java/shop/f#/Billing#.java",
        "package shop.f#;\nimport org.springframework.web.client.RestTemplate;\n\
         @org.springframework.stereotype.Service public class Billing# {\n RestTemplate bank;\n\
         public void charge(int cents) { bank.postForObject(\"/charge\", cents, String.class); }\n}\n",
    ),
    (
        "src/main/java/shop/f#/OrderService#.java",
        "package shop.f#;\n@org.springframework.stereotype.Service public class OrderService# {\n Orders# orders;\n Billing# billing;\n\
         public void place(long id) { Order# it = orders.getReferenceById(id); billing.charge(it.total()); it.pay(); orders.save(it); }\n}\n",
    ),
    (
        "src/main/java/shop/f#/OrderController#.java",
        "package shop.f#;\nimport org.springframework.web.bind.annotation.*;\n@RestController public class OrderController# {\n\
         OrderService# service;\n @PostMapping(\"/#\") public void place(long id) { service.place(id); }\n}\n",
    ),
    (
        "docs/order#.puml",
        "@startuml place#\nactor User\nparticipant \"web : OrderController#\" as web\nparticipant \"service : OrderService#\" as service\n\
         participant \"orders : Orders#\" as orders\nparticipant \"order : Order#\" as order\nparticipant \"billing : Billing#\" as billing\n\
         User -> web : place(?id)\nweb -> service : place(=id)\nservice -> orders : getReferenceById(..)\nservice -> order : total()\n\
         order --> service : ?sum\nopt {sum > 0}\n  ref over billing : charge#\nend\nservice -> order : pay()\n\
         service -> orders : save(..)\nweb -> User : shows a receipt\n@enduml\n",
    ),
    (
        "docs/billing#.puml",
        "@startuml charge#\nparticipant \"billing : Billing#\" as billing\nparticipant \"bank : RestTemplate\" as bank\n\
         [-> billing : charge(?cents)\nbilling -> bank : postForObject(..)\n@enduml\n",
    ),
    (
        "docs/guide#.md",
        "Orders\n======\n\nAn order is paid when it is placed.\n\n```mermaid\nsequenceDiagram\n  OrderController#->>OrderService#: place(id)\n\
         OrderService#->>Orders#: getReferenceById(id)\n  OrderService#->>Order#: pay()\n```\n\nThat is all.\n",
    ),
    (
        "docs/life#.puml",
        "@startuml life#\n' seqwatch: context Order#\n[*] --> New\nNew --> New : add(..)\nNew --> Paid : pay() [total() > 0]\n\
         Paid --> Shipped : ship()\n@enduml\n",
    ),
    (
        "docs/rules#.ocl",
        "context Order#\n  def: size# : Integer = lines->size()\n  inv: lines->forAll(line | line.cents > 0)\n\
         context Order#::add(item : String, cents : Integer)\n  pre: status = Order#::Status::NEW\n  post: size# = size#@pre + 1\n-- end\n",
    ),
    ("pom.xml", "<project/>\n"),
];

const LAYERS: &str = "@startuml layers\nparticipant \"web : @RestController\" as web\nparticipant \"data : Orders*\" as data\n\
    group neg\n  web -> data : save(..)\nend\n@enduml\n";

/// A file, the words before which a line is typed, and that line.
pub const TYPED: [(&str, &str, &str); 5] = [
    ("docs/order50.puml", "web -> User", "service -> orders : saveAndFlush(..)"),
    ("docs/guide50.md", "```", "  OrderService50->>Billing50: charge(cents)"),
    ("docs/life50.puml", "@enduml", "Paid --> Paid : add(..) [lines->notEmpty()]"),
    ("docs/rules50.ocl", "-- end", "context OrderService50 inv: orders.findAll()->forAll(it | it.size50 > 0)"),
    ("docs/layers.puml", "end\n@", "  web -> data : deleteAll() throws RuntimeException"),
];

/// It gives the class path.
pub fn write(root: &Path) -> Result<String> {
    let write = |name: &str, text: &str| {
        fs::create_dir_all(root.join(name).with_file_name("")).and_then(|()| fs::write(root.join(name), text))
    };
    let mut sources = Vec::new();
    for (number, (name, text)) in (0..FEATURES).flat_map(|number| FILES.map(|file| (number.to_string(), file))) {
        let name = name.replace('#', &number);
        write(&name, &text.replace('#', &number))?;
        sources.extend(name.ends_with(".java").then_some(name));
    }
    write("docs/layers.puml", LAYERS)?;
    write("seqwatch.toml", "specs = [\"docs\"]\n")?;
    let jars = maven_class_path(&LIBRARIES);
    let libraries = class_path(&jars);
    shell::run(
        shell::command("javac", &["-proc:none", "-cp", &libraries, "-d", "target/classes"])
            .args(sources)
            .current_dir(root),
    )?;
    let property = format!("<property name=\"surefire.test.class.path\" value=\"{libraries}\"/>");
    write(
        "target/surefire-reports/TEST-shop.xml",
        &format!("<testsuite>\n<properties>\n{property}\n</properties>\n</testsuite>\n"),
    )?;
    println!("{} specs, {} sources and {} jars", FEATURES * 5 + 1, FEATURES * 5, jars.len());
    Ok(class_path([root.join("target/classes")].iter().chain(&jars)))
}
