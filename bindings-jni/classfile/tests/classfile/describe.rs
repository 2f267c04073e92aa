//! Class files become the declarations that the core expects.

use std::collections::HashMap;
use std::sync::LazyLock;

use seqwatch_classfile::{ClassFile, JdkImage, describe, describe_name};
use seqwatch_core::{MethodDecl, MethodKind, Shape, TypeDecl, TypeKind, TypeRef, ValueKind};
use seqwatch_testkit::jdks;

use crate::program::{classes_in, source};

static SHOP: LazyLock<HashMap<String, TypeDecl>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().expect("a temporary folder");
    jdks()[0].compile([source("Shop")], folder.path(), &[]);
    classes_in(folder.path()).iter().map(|(_, bytes)| declare(bytes)).map(|decl| (decl.name.clone(), decl)).collect()
});

fn declare(bytes: &[u8]) -> TypeDecl {
    describe(&ClassFile::parse(bytes).expect("a class")).expect("a well-formed class")
}

fn show(ty: &TypeRef) -> String {
    let variable = ty.variable.as_ref().map_or(String::new(), |variable| format!("{variable}:"));
    let arguments = if ty.arguments.is_empty() { String::new() } else { format!("<{}>", show_all(&ty.arguments)) };
    format!("{variable}{}{arguments}", ty.name.replace("java.lang.", "").replace("java.util.", ""))
}

fn show_all(types: &[TypeRef]) -> String {
    types.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn methods<'a>(class: &str, name: &str) -> Vec<&'a MethodDecl> {
    SHOP[class].methods.iter().filter(|method| method.name == name).collect()
}

#[test]
fn generic_types_keep_their_erased_names() {
    let shop = &SHOP["shop.Shop"];
    assert_eq!(shop.type_parameters, ["T"]);
    assert_eq!(show_all(&shop.generic_supertypes), "AbstractList<T:Object>, Comparable<shop.Shop<T:Object>>");
    let fields: Vec<_> = shop.fields.iter().map(|field| format!("{} {}", field.name, show(&field.ty))).collect();
    let expected = [
        "opened int",
        "stock Map<String, List<T:Object>>",
        "shelves List[]<List<Object>>",
        "best Number[]<T:Number>",
        "till shop.Shop$Till<Character>",
        "other shop.Shop<T:Object>",
        "größe𝒳 int",
    ];
    assert_eq!(fields, expected);
    assert!(shop.fields[0].is_static && !shop.fields[1].is_static);
    let hides = methods("shop.Shop", "hides")[0];
    assert_eq!(show_all(&hides.parameters), "Object, double");
    assert!(hides.is_private && hides.is_synchronized && !hides.is_abstract);
}

#[test]
fn bridges_forward_or_are_left_out() {
    let [get] = methods("shop.Shop", "get")[..] else { panic!("a bridge to the same parameters is declared") };
    assert_eq!((show(&get.result).as_str(), get.is_abstract), ("T:Number", true));
    let targets: Vec<_> = methods("shop.Shop", "compareTo").iter().map(|method| method.forwards_to.clone()).collect();
    assert_eq!(targets, [None, Some(vec!["shop.Shop".into()])]);
}

#[test]
fn kinds_annotations_records_and_inner_classes() {
    assert_eq!(SHOP["shop.Shop"].annotations, ["java.lang.Deprecated", "shop.Shop$Audited"]);
    assert_eq!(SHOP["shop.Shop$Audited"].kind, TypeKind::Interface);
    let size = &SHOP["shop.Shop$Size"];
    assert_eq!((size.kind, SHOP["shop.Shop$Size$1"].kind), (TypeKind::Enum, TypeKind::Class));
    assert_eq!(size.fields.iter().map(|field| &field.name).collect::<Vec<_>>(), ["SMALL", "LARGE"]);
    assert_eq!(methods("shop.Shop$Item", "prices")[0].result.arguments[0].kind, ValueKind::Integer);
    let till = methods("shop.Shop$Till", "new")[0];
    assert_eq!((till.kind, show_all(&till.parameters).as_str()), (MethodKind::Constructor, "shop.Shop, List"));
}

#[test]
fn only_stores_into_objects_that_existed_are_writes() {
    for method in ["shop.Shop", "shop.Shop$Cell"].iter().flat_map(|&class| &SHOP[class].methods) {
        assert_eq!(method.writes_fields, method.name.starts_with("writes"), "{}", method.name);
    }
}

#[test]
fn the_jdks_collections_have_shapes() {
    let image = JdkImage::open(&jdks()[0].home).unwrap();
    let shape = |name| declare(&image.find(name).unwrap().unwrap()).shape;
    assert_eq!(shape("java/util/Map"), Some(Shape::Map));
    assert_eq!(shape("java/util/SortedSet"), Some(Shape::OrderedSet));
    assert_eq!(shape("java/util/stream/BaseStream"), Some(Shape::OneShot));
    assert_eq!(shape("java/lang/String"), None);
}

#[test]
fn generated_classes_are_known_by_name_or_supertype() {
    for name in ["Main$$Lambda$14/0x0000000800c01000", "Main$$Lambda/0x000000003f040210"] {
        assert_eq!(describe_name(name).kind, TypeKind::Lambda);
    }
    for name in ["a/Proxy", "a/B$$EnhancerByHand", "a/B$Proxy1", "a/B$$LambdaTest"] {
        assert_eq!(describe_name(name).kind, TypeKind::Class);
    }
    let folder = tempfile::tempdir().unwrap();
    let text = "class Stand extends java.lang.reflect.Proxy { Stand() { super(null); } }";
    jdks()[0].compile_text(&[("Stand.java", text)], folder.path(), &[]);
    assert_eq!(declare(&classes_in(folder.path())[0].1).kind, TypeKind::Proxy);
}
