//! Finds the fields and the code behind a filter's readings, with the help of `SeqwatchInliner.java`.

use jni::objects::{JByteArray, JObject, JValue, JValueOwned};
use jni::sys::jlong;
use seqwatch_classfile::{Body, Case, Field, Loaded, Located, Operand, Queries, Signature};
use seqwatch_core::filter::{Getter, Way};
use seqwatch_core::{FieldId, MethodId, TypeId};

use super::BASE;
use crate::classes::{Classes, handles};
use crate::jvm::{Failure, Jvm, Result, Tag};

const INLINER: &str = "java/lang/SeqwatchInliner";

pub(super) struct Inliner<'a, 'local> {
    classes: &'a Classes,
    jvm: &'a mut Jvm<'local>,
    pub peer: JObject<'local>,
    /// What went wrong in a method of [`Loaded`]. It leaves an exception pending, so nothing more is asked.
    failure: Option<Failure>,
}

impl<'a, 'local> Inliner<'a, 'local> {
    pub fn new(classes: &'a Classes, jvm: &'a mut Jvm<'local>) -> Result<Self> {
        let peer = jvm.env.new_object(INLINER, "()V", &[])?;
        Ok(Self { classes, jvm, peer, failure: None })
    }

    /// The members of a reading on an object of the type `receiver`. `None` if the filter could never make it.
    pub fn members(&mut self, way: &Way, receiver: TypeId, queries: &mut Queries) -> Result<Option<Vec<Case>>> {
        let mut found = Vec::new();
        match way {
            Way::Static(Getter::Field(FieldId { owner, .. }) | Getter::Query(MethodId { owner, .. }))
                if !self.is_loaded(*owner) => {}
            Way::Own(getter) | Way::Static(getter) => {
                found.extend(self.locate(*getter, receiver, queries)?.map(|member| (None, member)));
            }
            Way::ByClass { cases, .. } => {
                for &(ty, getter) in cases {
                    // The objects of a class that may be a proxy have several types.
                    if self.classes.ty(ty).class.declared() == Some(ty)
                        && self.is_loaded(ty)
                        && let Some(member) = self.locate(getter, ty, queries)?
                    {
                        found.push((Some(self.number(ty)?), member));
                    }
                }
            }
            Way::Size { .. } | Way::Characters { .. } | Way::Uncopied(_) => return Ok(Some(found)),
        }
        Ok(Some(found).filter(|found| !found.is_empty()))
    }

    /// A class that a clause has met may have been unloaded since.
    fn is_loaded(&mut self, ty: TypeId) -> bool {
        let class = &self.classes.ty(ty).class;
        self.jvm.scoped(0, |jvm| class.mirror(jvm).map(drop)).inspect_err(|_| self.jvm.forget_exception()).is_ok()
    }

    fn number(&mut self, ty: TypeId) -> Result<usize> {
        let (class, peer) = (&self.classes.ty(ty).class, &self.peer);
        self.jvm.scoped(0, |jvm| {
            let class = class.mirror(jvm)?;
            Ok(jvm.env.call_method(peer, "number", "(Ljava/lang/Class;)I", &[(&class).into()])?.i()? as usize)
        })
    }

    fn locate(&mut self, getter: Getter, receiver: TypeId, queries: &mut Queries) -> Result<Option<Located>> {
        let (classes, peer) = (self.classes, &self.peer);
        match getter {
            Getter::Field(field) if classes.has_namesake(field) => Ok(None),
            Getter::Field(field) => {
                let decl = classes.field(field);
                let offset = self.jvm.scoped(0, |jvm| {
                    let (owner, name) = (classes.ty(field.owner).class.mirror(jvm)?, jvm.string(&decl.name)?);
                    let (env, arguments) = (&mut jvm.env, [(&owner).into(), (&name).into()]);
                    let test = "(Ljava/lang/Class;)Z";
                    if decl.is_static
                        && !env.call_static_method(INLINER, "isInitialized", test, &arguments[..1])?.z()?
                    {
                        return Ok(None);
                    }
                    let descriptor = "(Ljava/lang/Class;Ljava/lang/String;)J";
                    Ok(Some(env.call_static_method(BASE, "offset", descriptor, &arguments)?.j()?))
                })?;
                let class = decl.is_static.then(|| self.number(field.owner)).transpose()?;
                let letter = Tag::of(&decl.ty.name).into();
                Ok(offset.map(|offset| Located::Field(Field { letter, offset, class })))
            }
            Getter::Query(method) => {
                let number = self.jvm.scoped(0, |jvm| {
                    let id = handles::method_id(classes, jvm, method)?.into_raw() as jlong;
                    let owner = classes.ty(method.owner).class.mirror(jvm)?;
                    let receiver = classes.ty(receiver).class.mirror(jvm)?;
                    let arguments = [(&owner).into(), JValue::Long(id), (&receiver).into()];
                    Ok(jvm
                        .env
                        .call_method(peer, "select", "(Ljava/lang/Class;JLjava/lang/Class;)I", &arguments)?
                        .i()?)
                })?;
                let copied = usize::try_from(number).ok().filter(|&number| queries.add(number, self));
                self.failure.take().map_or(Ok(copied.map(Located::Query)), Err)
            }
        }
    }

    /// Calls a method of the peer's that takes numbers and gives an object, and reads that unless it is null.
    fn ask<T>(
        &mut self,
        (name, result): (&str, &str),
        numbers: &[usize],
        read: impl FnOnce(&mut Jvm<'local>, JObject<'local>) -> Result<T>,
    ) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        let (peer, descriptor) = (&self.peer, format!("({}){result}", "I".repeat(numbers.len())));
        let arguments: Vec<_> = numbers.iter().map(|&number| JValue::Int(number as i32)).collect();
        let answer = self.jvm.scoped(0, |jvm| {
            let object = jvm.env.call_method(peer, name, descriptor, &arguments).and_then(JValueOwned::l)?;
            (!object.is_null()).then(|| read(jvm, object)).transpose()
        });
        answer.map_err(|failure| self.failure = Some(failure)).ok()?
    }

    fn line(&mut self, name: &str, numbers: &[usize]) -> Option<String> {
        self.ask((name, "Ljava/lang/String;"), numbers, |jvm, line| jvm.text(&line))
    }
}

fn signature(word: &str) -> Option<Signature> {
    let mut letters = word.chars();
    Some(Signature { result: letters.next()?, parameters: letters.collect() })
}

impl Loaded for Inliner<'_, '_> {
    fn body(&mut self, method: usize) -> Option<Body> {
        let code =
            self.ask(("code", "[B"), &[method], |jvm, code| Ok(jvm.env.convert_byte_array(JByteArray::from(code))?))?;
        let line = self.line("heading", &[method])?;
        let [kinds, locals, owner] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Body { signature: signature(kinds)?, locals: locals.parse().ok()?, owner: owner.parse().ok()?, code })
    }

    fn operand(&mut self, method: usize, pc: usize) -> Option<Operand> {
        let line = self.line("operand", &[method, pc])?;
        // Where there is no class, the line has -1.
        Some(match line.split(' ').collect::<Vec<_>>()[..] {
            ["number", letter, bits] => Operand::Number(letter.parse().ok()?, bits.parse().ok()?),
            ["field", letter, offset, class] => Operand::Field(Field {
                letter: letter.parse().ok()?,
                offset: offset.parse().ok()?,
                class: class.parse().ok(),
            }),
            ["class", index] => Operand::Class(index.parse().ok()?),
            ["probe", kinds] => Operand::Probe(signature(kinds)?),
            ["call", kinds, ref targets @ ..] => {
                let targets = targets.chunks_exact(2).map(|pair| Some((pair[0].parse().ok(), pair[1].parse().ok()?)));
                Operand::Call(signature(kinds)?, targets.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
