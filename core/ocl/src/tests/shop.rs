//! The classes and objects that the tests' expressions are about.

use base::event::{Datum, Width};
use base::types::{FieldDecl, MethodDecl, MethodKind, Origin, Shape, TypeDecl, TypeKind, TypeRef, ValueKind};

use super::world::World;

pub const APPLE: u64 = 1;
pub const ITEMS: u64 = 3;
pub const CART: u64 = 4;

pub const DEFINITIONS: [(&str, Option<&str>, &str); 4] = [
    ("total", None, "items.price->sum()"),
    ("isCheap", Some("bound"), "total < bound"),
    ("factorial", Some("k"), "if k = 0 then 1 else k * factorial(k - 1) endif"),
    ("forever", Some("k"), "count > 0 and Set{1}->forAll(x | forever(k + x))"),
];

pub fn int(value: i64) -> Datum {
    Datum::Int(value, Width::Bits32)
}

pub fn text(value: &str) -> Datum {
    Datum::Str(value.into())
}

/// Reads `int`, `E` or `java.util.List<Item>`.
fn type_ref(written: &str) -> TypeRef {
    let (name, arguments) = written.trim_end_matches('>').split_once('<').unwrap_or((written, ""));
    let kind = match name {
        "void" => ValueKind::Void,
        "boolean" => ValueKind::Boolean,
        "int" | "long" => ValueKind::Integer,
        "float" | "double" => ValueKind::Real,
        "java.lang.String" | "char" => ValueKind::String,
        _ => ValueKind::Object,
    };
    let mut ty = TypeRef::new(if name.len() == 1 { "java.lang.Object" } else { name }, kind);
    ty.variable = (name.len() == 1).then(|| name.into());
    ty.arguments = arguments.split_terminator(',').chain(name.strip_suffix("[]")).map(type_ref).collect();
    ty
}

/// The head is `Name<E> Supertype…`, and each member is `[flag] Type name` or `[flag] Type name(Parameter)`.
pub fn declare(world: &World, head: &str, shape: Option<Shape>, members: &str) {
    let mut names = head.split(' ').map(type_ref);
    let own = names.next().expect("a name");
    let mut decl = TypeDecl::default();
    (decl.shape, decl.generic_supertypes) = (shape, names.collect());
    decl.supertypes = decl.generic_supertypes.iter().filter_map(|it| world.resolver.find(&it.name)).collect();
    decl.type_parameters = own.arguments.into_iter().filter_map(|it| it.variable).collect();
    decl.origin = if own.name.starts_with("java.") { Origin::Platform } else { Origin::Program };
    decl.kind = if own.name == "Colour" { TypeKind::Enum } else { TypeKind::Class };
    decl.name = own.name;
    for member in members.split_terminator(';') {
        let words: Vec<&str> = member.split_whitespace().collect();
        let [flags @ .., ty, name] = &words[..] else { panic!("a type and a name") };
        let (ty, is_static) = (type_ref(ty), flags.contains(&"static"));
        match name.trim_end_matches(')').split_once('(') {
            None => decl.fields.push(FieldDecl::new(*name, ty, is_static)),
            Some((name, parameters)) => {
                let kind = if is_static { MethodKind::Static } else { MethodKind::Instance };
                let mut method =
                    MethodDecl::new(name, kind, parameters.split_terminator(',').map(type_ref).collect(), ty);
                (method.is_synchronized, method.writes_fields) =
                    (flags.contains(&"synchronized"), flags.contains(&"writing"));
                decl.methods.push(method);
            }
        }
    }
    let problems = &mut world.problems.borrow_mut();
    let ty = world.resolver.declare(decl.into(), problems);
    problems.extend(world.resolver.link(ty));
}

fn declare_classes(world: &World) {
    let (list, set) = (Some(Shape::Sequence), Some(Shape::OrderedSet));
    declare(world, "java.lang.Iterable<T>", list, "");
    declare(world, "java.util.List<E> java.lang.Iterable<E>", list, "int size(); E get(int); int hashCode()");
    declare(world, "java.util.TreeSet<E>", set, "");
    declare(world, "java.util.Map<K,V>", Some(Shape::Map), "");
    declare(world, "java.util.Optional<T>", Some(Shape::Optional), "");
    declare(world, "java.util.Iterator<E>", Some(Shape::OneShot), "boolean hasNext(); E next()");
    declare(world, "java.math.BigDecimal", Some(Shape::Number), "");
    declare(world, "int[]", list, "");
    declare(world, "Endless java.lang.Iterable", None, "");
    declare(world, "Colour", None, "static Colour RED; static Colour GREEN");
    declare(world, "Item", None, "java.lang.String name; int price; Item next; int compareTo(Item)");
    declare(world, "Gift Item", None, "boolean wrapped; int price; int compareTo(Item)");
    let cart =
        "static int MAX; int count; int hidden; float rate; char initial; Colour colour; Item owner; Later later;
        java.util.List<Item> items; java.util.List<Item> unset; java.util.List<java.lang.Object> nested; int[] slots;
        java.util.TreeSet<int> sorted; java.util.Map<java.lang.String,Item> stock; java.util.Optional<Item> favourite;
        java.util.Iterator<Item> cursor; java.math.BigDecimal balance; java.math.BigDecimal fee; Endless endless;
        java.lang.Object anything; java.lang.String getLabel(); boolean isOpen(); int explode(); void clear();
        writing int lazy(); synchronized int locked(); static int twelve(); java.lang.String pick(int);
        java.lang.String pick(long); java.lang.String pick(char); java.lang.String pick(Item);
        java.lang.String pick(java.lang.Object)";
    declare(world, "Cart", None, cart);
}

/// Gives the cart. It holds an apple at 3, and a pear at 5 that is a gift.
pub fn open(world: &mut World) -> Datum {
    declare_classes(world);
    let apple = world.create("Item", &[("name", text("apple")), ("price", int(3))], &[]);
    let pear = [("name", text("pear")), ("price", int(5)), ("next", apple.clone()), ("wrapped", Datum::Bool(true))];
    let pear = world.create("Gift", &pear, &[]);
    world.set(APPLE, "next", pear.clone());
    let items = world.create("java.util.List", &[], &[apple.clone(), pear.clone()]);
    let cart = world.create("Cart", &[("items", items.clone()), ("anything", pear.clone())], &[]);
    let green = world.create("Colour", &[], &[]);
    let statics =
        [("GREEN", green.clone()), ("RED", world.create("Colour", &[], &[])), ("MAX", int(10)), ("twelve", int(12))];
    statics.into_iter().for_each(|(name, value)| world.set(0, name, value));
    let members = [
        ("count", int(2)),
        ("rate", Datum::Real(0.1f32.into(), Width::Bits32)),
        ("initial", Datum::Char('c'.into())),
        ("colour", green),
        ("owner", Datum::Null),
        ("unset", Datum::Null),
        ("getLabel", text("mine")),
        ("isOpen", Datum::Bool(true)),
        ("lazy", int(1)),
        ("nested", world.create("java.util.List", &[], &[items])),
        ("slots", world.create("int[]", &[], &[int(7), int(8)])),
        ("sorted", world.create("java.util.TreeSet", &[], &[int(1), int(3)])),
        ("stock", world.create("java.util.Map", &[], &[text("a"), apple, text("p"), pear.clone()])),
        ("favourite", world.create("java.util.Optional", &[], &[pear])),
        ("cursor", world.create("java.util.Iterator", &[("hasNext", Datum::Bool(true))], &[])),
        ("balance", world.create("java.math.BigDecimal", &[], &[text("0.30")])),
        ("fee", world.create("java.math.BigDecimal", &[], &[text("0.1")])),
        ("endless", world.create("Endless", &[], &[])),
    ];
    members.into_iter().for_each(|(name, value)| world.set(CART, name, value));
    cart
}
