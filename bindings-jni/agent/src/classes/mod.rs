//! The classes of the JVM, and their types in the core.
//!
//! Every class outside the JDK gets a [`Class`] as it loads. It is declared to the core at once if a spec may cover
//! it, and otherwise only if it is needed, as when one of its objects is an argument. JDK classes are read from the
//! JDK's image when they are needed, loaded or not. No lock here is held while Java code runs.

mod annotations;
mod at_hand;
pub mod backlog;
mod class;
mod declare;
pub mod gaps;
pub mod handles;
mod hidden;
mod lineages;
mod loaders;
mod reading;
mod reflect;
mod relink;
mod survey;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use jni::objects::{JClass, JObject};
use parking_lot::{Mutex, RwLock};
use seqwatch_classfile::{ClassFile, CodeSource, JdkImage, describe_heading};
use seqwatch_core::{Linkage, Origin, TypeDecl, TypeId, TypeKind};

use crate::build_tool;
use crate::jvm::{Jvm, Jvmti, Result};
use crate::latest::Latest;
use backlog::Backlog;
use loaders::Loaders;

pub use at_hand::AtHand;
pub use class::{Class, Source};
pub use declare::Type;
pub use hidden::Unnamed;
pub use lineages::{Lineage, Lineages};
pub use reading::ReadAhead;
pub use reflect::direct_supertypes;
pub use survey::{Surveyed, spellings};

pub struct Classes {
    pub linkage: Latest<Arc<Linkage>>,
    /// The classes that lack probes which a later type's plan asked for.
    pub backlog: Backlog,
    pub at_hand: AtHand,
    /// `seqwatch debug` may stop anywhere and load any spec later, so every class needs every probe.
    pub has_console: bool,
    /// Without one, JDK classes are known by reflection alone.
    image: Option<JdkImage>,
    /// The classes that `-Xbootclasspath/a` adds. They have the loader of the JDK's, and are the program's.
    appended: HashSet<String>,
    /// The qualified names that specs give in full or by an import.
    named_outright: Vec<String>,
    /// The classes there whose simple names specs mention.
    on_class_path: Mutex<HashSet<String>>,
    platform: RwLock<HashMap<String, Arc<Class>>>,
    loaders: Mutex<Loaders>,
    annotator: annotations::Annotator,
    /// By [`TypeId`].
    types: boxcar::Vec<Type>,
    declaring: Mutex<()>,
}

impl Classes {
    pub fn new(linkage: Arc<Linkage>, at_hand: AtHand, has_console: bool, tool: Jvmti) -> Self {
        let image = tool.property("java.home").and_then(|home| JdkImage::open(Path::new(&home)).ok());
        let (backlog, on_class_path, platform, loaders, types, declaring) = Default::default();
        Self {
            appended: survey::boot_class_path(tool).classes(|_| true).into_iter().collect(),
            named_outright: linkage.candidates(),
            annotator: annotations::Annotator::new(linkage.program(), has_console),
            linkage: Latest::new(linkage),
            backlog,
            at_hand,
            has_console,
            image,
            on_class_path,
            platform,
            loaders,
            types,
            declaring,
        }
    }

    pub fn ty(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }

    /// The loader does not tell: the application's own loader defines the JDK's tools, such as the compiler.
    pub fn is_platform(&self, name: &str, loader: &JObject<'_>) -> bool {
        let in_jdk = |module: &str| module.starts_with("java.") || module.starts_with("jdk.");
        let is_appended = || self.appended.contains(name.split_once("$$Lambda").map_or(name, |(writer, _)| writer));
        (loader.is_null() && (self.image.is_none() || !is_appended()))
            || ["java/", "jdk/internal/"].iter().any(|prefix| name.starts_with(prefix))
            || self.image.as_ref().and_then(|image| image.module_of(name)).is_some_and(in_jdk)
    }

    /// A JDK class that has been needed before.
    pub fn known_platform(&self, name: &str) -> Option<Arc<Class>> {
        self.platform.read().get(name).cloned()
    }

    pub fn platform_bytes(&self, name: &str) -> Option<Vec<u8>> {
        self.image.as_ref()?.find(name).ok()?
    }

    /// The JDK's class of this name, loaded or not.
    pub fn platform(&self, name: &str) -> Option<Arc<Class>> {
        if let Some(known) = self.known_platform(name) {
            return Some(known);
        }
        let image = self.image.as_ref().filter(|_| !name.is_empty())?;
        image.module_of(name).filter(|module| module.starts_with("java.") || module.starts_with("jdk."))?;
        let bytes = image.find(name).ok()??;
        let file = ClassFile::parse(&bytes).ok()?;
        let supertypes = file.super_name.iter().chain(&file.interfaces).map(|parent| self.platform(parent));
        let supertypes = supertypes.collect::<Option<_>>()?;
        let class = self.new_class(
            describe_heading(&file).ok()?,
            name,
            Origin::Platform,
            supertypes,
            Source::Bytes(bytes.clone()),
        );
        Some(self.add_platform(class.already_loaded()))
    }

    /// The class that is being defined from `file`. Its supertypes are loaded first, as the JVM is about to do anyway.
    /// `None` if one cannot be, and so neither can this class.
    pub fn defining(
        &self,
        jvm: &mut Jvm<'_>,
        (file, bytes): (&ClassFile<'_>, &[u8]),
        loader: &JObject<'_>,
        source: &CodeSource,
    ) -> Result<Option<Arc<Class>>> {
        if let Some(known) = self.loaders.lock().find(jvm, loader, &file.name)? {
            return Ok(Some(known));
        }
        let class = self.read(jvm, (file, bytes), loader, source)?;
        class.map(|class| self.loaders.lock().add(jvm, loader, class)).transpose()
    }

    /// The same for a hidden class, of which a loader may have many with one name.
    pub fn defining_hidden(
        &self,
        jvm: &mut Jvm<'_>,
        file: (&ClassFile<'_>, &[u8]),
        loader: &JObject<'_>,
        source: &CodeSource,
    ) -> Result<Option<Unnamed>> {
        let Some(mut class) = self.read(jvm, file, loader, source)? else { return Ok(None) };
        class.loader = self.loaders.lock().reference(jvm, loader)?;
        Ok(Some(Unnamed::new(class)))
    }

    fn read(
        &self,
        jvm: &mut Jvm<'_>,
        (file, bytes): (&ClassFile<'_>, &[u8]),
        loader: &JObject<'_>,
        source: &CodeSource,
    ) -> Result<Option<Class>> {
        let (mut supertypes, origin) = (Vec::new(), source.origin(&file.name));
        for name in file.interfaces.iter().chain(&file.super_name) {
            let Some(parent) = self.named(jvm, name, loader)? else { return Ok(None) };
            supertypes.push(parent);
        }
        supertypes.rotate_right(usize::from(file.super_name.is_some()));
        let Ok(mut heading) = describe_heading(file) else { return Ok(None) };
        let annotations = self.complete_heading(jvm, file, loader, &mut heading)?;
        let mut class = self.new_class(heading, &file.name, origin, supertypes, Source::Bytes(bytes.to_vec()));
        class.annotations = annotations;
        if origin == Origin::Library && !self.named_outright.contains(&file.name.replace(['/', '$'], ".")) {
            let loader_class = jvm.scoped(0, |jvm| jvm.tool().class_name(&jvm.env.get_object_class(loader)?))?;
            class.is_tool = build_tool::owns(&file.name, &loader_class);
        }
        // A clause may read the fields of an object that no spec covers, and those of a proxy mean nothing.
        let inherits_fields = class.supertypes.first().is_some_and(|parent| !parent.is_platform());
        if (class.is_relevant() || inherits_fields) && file.is_proxy(|| !loader.is_null() && source.lacks(&file.name)) {
            class.kind = TypeKind::Proxy;
        }
        Ok(Some(class))
    }

    /// The class that a name means to a loader, which is loaded unless it is the JDK's.
    pub fn named(&self, jvm: &mut Jvm<'_>, name: &str, loader: &JObject<'_>) -> Result<Option<Arc<Class>>> {
        // Other loaders may define classes of their own in the JDK's other packages.
        if let Some(class) = name.starts_with("java/").then(|| self.platform(name)).flatten() {
            return Ok(Some(class));
        }
        jvm.scoped(0, |jvm| jvm.load_class(name, loader)?.map(|mirror| self.of(jvm, &mirror)).transpose())
    }

    /// The class of this name, if the loader has defined it. No loader's code runs.
    pub fn defined_by(&self, jvm: &Jvm<'_>, loader: &JObject<'_>, name: &str) -> Result<Option<Arc<Class>>> {
        self.loaders.lock().find(jvm, loader, name)
    }

    /// The class of a `java.lang.Class`.
    pub fn of(&self, jvm: &mut Jvm<'_>, mirror: &JClass<'_>) -> Result<Arc<Class>> {
        jvm.scoped(0, |jvm| {
            let (name, loader) = (jvm.tool().class_name(mirror)?, jvm.tool().loader(mirror)?);
            let is_platform = self.is_platform(&name, &loader);
            let known =
                if is_platform { self.platform(&name) } else { self.loaders.lock().find(jvm, &loader, &name)? };
            let class = match known {
                Some(known) => known,
                None if is_platform => self.add_platform(self.reflect(jvm, mirror, &name, Origin::Platform)?),
                None => match hidden::take(&name) {
                    Some(class) => self.loaders.lock().add_as(jvm, &loader, name, class)?,
                    None => {
                        let class = self.reflect(jvm, mirror, &name, Origin::Library)?;
                        self.loaders.lock().add(jvm, &loader, class)?
                    }
                },
            };
            class.meet(jvm, mirror)?;
            Ok(class)
        })
    }

    fn add_platform(&self, class: Class) -> Arc<Class> {
        self.platform.write().entry(class.name.clone()).or_insert_with(|| Arc::new(class)).clone()
    }

    fn new_class(
        &self,
        mut heading: TypeDecl,
        name: &str,
        origin: Origin,
        supertypes: Vec<Arc<Class>>,
        source: Source,
    ) -> Class {
        heading.origin = origin;

        let may_be_covered = self.has_console
            || supertypes.iter().any(|parent| parent.may_be_covered)
            || self.linkage.may_name(&heading);
        Class::new(name, &heading, supertypes, may_be_covered, source)
    }
}
