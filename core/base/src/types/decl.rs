//! Declarations of types and their members. Start from `default()` and set what applies.

use super::TypeId;

const ANY: &str = "any";
const UNLISTED: &str = "*";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeDecl {
    /// The qualified name. `.` or `::` follows a package, and `$` an enclosing type: `java.util.Map$Entry`.
    pub name: String,
    pub kind: TypeKind,
    pub origin: Origin,
    /// Direct supertypes, the superclass first. They must be declared already.
    pub supertypes: Vec<TypeId>,
    /// Qualified names of the annotations on the type, and of those on the annotations in turn.
    pub annotations: Vec<String>,
    /// What OCL takes instances for. A type without a shape has that of its nearest supertype with one.
    pub shape: Option<Shape>,
    /// Set on a proxy that passes its calls to no object of the types that it stands for, and is no mock. Contracts check
    /// its calls, as far as they read only arguments and result.
    pub has_no_target: bool,
    /// One of its supertypes could not be found, so it may have more members than it shows. Only a host that reads class
    /// files ahead of a run meets this, so a trace does not keep it.
    pub lacks_supertype: bool,
    /// Names of the type's generic parameters, which [`TypeRef::variable`] refers to.
    pub type_parameters: Vec<String>,
    /// Direct supertypes that have generic arguments, with those arguments.
    pub generic_supertypes: Vec<TypeRef>,
    pub fields: Vec<FieldDecl>,
    pub methods: Vec<MethodDecl>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    #[default]
    Class,
    Interface,
    /// Its constants are its static fields of its own type.
    Enum,
    /// A lambda or method reference: it has no code that can be probed, so its calls are seen where they are made.
    Lambda,
    /// A generated proxy or mock. It can be a lifeline, but contracts and machines skip it.
    Proxy,
}

/// Where a type comes from. When two share a simple name, the earlier variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Origin {
    /// The program's own code, such as a class folder.
    #[default]
    Program,
    /// A library, such as a jar.
    Library,
    /// The language's own library, such as the JDK.
    Platform,
}

/// How the answer to [`Question::Contents`](crate::host::Question::Contents) is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Lists, arrays, and any other iterable.
    Sequence,
    Set,
    OrderedSet,
    Bag,
    /// Keys and values in turn.
    Map,
    /// No element, or one.
    Optional,
    /// An iterator or stream. Reading it would use it up, so its contents are never asked for.
    OneShot,
    /// A number of any size. Its contents are one string, in decimal.
    Number,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldDecl {
    pub name: String,
    pub ty: TypeRef,
    pub is_static: bool,
    /// An enum's field that is none of its constants. Only `lint` asks, so a trace does not keep it.
    pub is_beside_constants: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MethodDecl {
    /// A constructor's name is `new`.
    pub name: String,
    pub kind: MethodKind,
    pub parameters: Vec<TypeRef>,
    pub result: TypeRef,
    /// The host's own key for the method, such as a JVM descriptor. The core does not read it.
    pub descriptor: String,
    pub is_private: bool,
    pub is_abstract: bool,
    pub is_synchronized: bool,
    /// It takes any number of arguments, as a function of JavaScript does, so a spec may write any number.
    pub is_variadic: bool,
    /// Made by the compiler, as the body of a lambda is. No spec can name it.
    pub is_synthetic: bool,
    /// It stores into a field, so it is doubtful as a query.
    pub writes_fields: bool,
    /// Set on a bridge: the type names of the parameters of the method of the same name that it passes its calls to.
    /// A bridge to the very same parameters is not declared at all.
    pub forwards_to: Option<Vec<String>>,
    /// Qualified names of the annotations on the method, and of those on the annotations in turn. A host may leave
    /// them out unless `Program::needs_method_annotations`.
    pub annotations: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MethodKind {
    #[default]
    Instance,
    Static,
    Constructor,
}

/// A type in a signature. It goes by name, because the type may not be declared yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeRef {
    /// The erased name, spelt as in [`TypeDecl::name`]: `int`, `java.util.List`, `java.lang.String[]`.
    pub name: String,
    pub kind: ValueKind,
    /// Generic arguments, or an array's element type.
    pub arguments: Vec<TypeRef>,
    /// The generic parameter that this stands for, if any.
    pub variable: Option<String>,
}

impl TypeDecl {
    /// A type of the program, with no supertype and no member.
    pub fn new(name: impl Into<String>, kind: TypeKind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }
}

impl FieldDecl {
    pub fn new(name: impl Into<String>, ty: TypeRef, is_static: bool) -> Self {
        Self { name: name.into(), ty, is_static, is_beside_constants: false }
    }
}

impl TypeRef {
    pub fn new(name: impl Into<String>, kind: ValueKind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    /// The type that fits anything, for a language whose signatures have none. It is like a generic parameter.
    pub fn any() -> Self {
        Self { variable: Some(ANY.into()), ..Self::new(ANY, ValueKind::Object) }
    }

    pub fn is_any(&self) -> bool {
        self.name == ANY && self.variable.is_some()
    }

    #[must_use]
    pub fn with_arguments(self, arguments: Vec<TypeRef>) -> Self {
        Self { arguments, ..self }
    }
}

/// The kind of [`Datum`](crate::event::Datum) that values of a type arrive as. Boxes count as what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    #[default]
    Void,
    Boolean,
    Integer,
    Real,
    /// Characters too.
    String,
    /// Any reference. A string or a box in such a place still arrives as a scalar.
    Object,
}

impl MethodDecl {
    /// A method that is neither private, abstract nor synchronized.
    pub fn new(name: impl Into<String>, kind: MethodKind, parameters: Vec<TypeRef>, result: TypeRef) -> Self {
        Self { name: name.into(), kind, parameters, result, ..Self::default() }
    }

    /// Stands for a store into a field, and is named like `status=`. A host that declares it on the field's type reports
    /// each store that the program makes as a call of it, just before the store, with the new value.
    pub fn assignment(member: &str, ty: TypeRef) -> Self {
        let method =
            Self::new(format!("{member}="), MethodKind::Instance, vec![ty], TypeRef::new("void", ValueKind::Void));
        Self { is_private: true, is_synthetic: true, ..method }
    }

    /// The member of an [`assignment`](Self::assignment).
    pub fn assigned(&self) -> Option<&str> {
        self.name.strip_suffix('=').filter(|_| self.is_synthetic && self.parameters.len() == 1)
    }

    /// Stands for the fields that a type does not list, as an object of JavaScript may have any. Where a spec reads such a
    /// field, the host is asked for this query, with the field's name as the argument.
    pub fn unlisted_fields() -> Self {
        let name = TypeRef::new("String", ValueKind::String);
        Self {
            is_private: true,
            is_synthetic: true,
            ..Self::new(UNLISTED, MethodKind::Instance, vec![name], TypeRef::any())
        }
    }

    pub fn reads_unlisted_fields(&self) -> bool {
        self.name == UNLISTED && self.is_synthetic && self.parameters.len() == 1
    }

    /// Whether a call may have so many arguments.
    #[inline]
    pub fn takes(&self, arguments: usize) -> bool {
        arguments == self.parameters.len() || self.is_variadic
    }

    /// Whether specs can name it.
    pub fn is_nameable(&self) -> bool {
        !self.is_synthetic && self.forwards_to.is_none()
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// Whether one overrides the other, given that their owners are related.
    pub fn has_signature_of(&self, other: &MethodDecl) -> bool {
        self.name == other.name && self.parameter_names().eq(other.parameter_names())
    }
}
