//! Decides which declared types a spec's names mean.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Linkage;
use crate::compile::{NameId, Rank, dotted};
use crate::diagnostic::Diagnostic;
use crate::monitor::Details;
use crate::program::Program;
use crate::report::Note;
use crate::types::{Origin, TypeDecl};

impl Linkage {
    /// Whether nothing that the host has declared or expects answers to the name. It is probably misspelt.
    pub(crate) fn is_unknown(&self, name: NameId) -> bool {
        self.bound(name).is_none() && !self.directory.lock().claims.is_claimed(name)
    }

    /// The words for a call that was due and could not have come, because its type is unknown.
    pub(crate) fn blame_unknown(&self, name: NameId) -> Option<Details> {
        let written = self.program.names.get(name);
        if written.is_pattern() || !self.is_unknown(name) {
            return None;
        }
        let help = [
            "`seqwatch lint --classpath` finds the nearest name",
            "a type of the JDK outside java.lang and java.util needs `seqwatch: import`",
        ];
        Some(Details {
            message: format!("this run has no type `{}`", written.text),
            label: Some("this was due".into()),
            notes: [Note::new("help", help.map(String::from))].into(),
            ..Details::default()
        })
    }
}

/// By plain name, the types known so far that it could mean.
#[derive(Default)]
pub(super) struct Claims(HashMap<NameId, Vec<(Rank, String)>>);

impl Linkage {
    /// The qualified name of the type with the best claim to a plain name, declared or not.
    pub(crate) fn best_claimant(&self, name: NameId) -> Option<String> {
        Some(self.directory.lock().claims.0.get(&name)?.first()?.1.clone())
    }
}

impl Claims {
    pub fn expect(&mut self, program: &Program, name: &str, origin: Origin) {
        for &id in program.names.ending_like(name) {
            let Some(rank) = program.names.get(id).rank(name, origin) else { continue };
            let (claims, qualified) = (self.0.entry(id).or_default(), dotted(name));
            match claims.iter_mut().find(|(_, known)| *known == qualified) {
                Some((known, _)) => *known = rank.min(*known),
                None => claims.push((rank, qualified)),
            }
            claims.sort();
        }
    }

    pub fn is_claimed(&self, name: NameId) -> bool {
        self.0.contains_key(&name)
    }

    /// The names that mean the type. A name that it makes ambiguous refuses the specs that use it.
    pub fn bind(&mut self, linkage: &Linkage, decl: &TypeDecl) -> Vec<NameId> {
        let names = &linkage.program.names;
        self.expect(&linkage.program, &decl.name, decl.origin);
        let plain = names.ending_like(&decl.name).iter().filter(|&&id| self.wins(linkage, id, decl));
        let patterns = names.patterns().iter().filter(|&&id| names.get(id).matches_pattern(decl));
        plain.chain(patterns).copied().collect()
    }

    fn wins(&self, linkage: &Linkage, id: NameId, decl: &TypeDecl) -> bool {
        let name = linkage.program.names.get(id);
        let qualified = dotted(&decl.name);
        let claims = self.0.get(&id).map_or(&[][..], Vec::as_slice);
        let Some(&(rank, _)) = claims.iter().find(|(_, claimant)| *claimant == qualified) else { return false };
        let (best, winner) = &claims[0];
        if rank > *best {
            if *best == Rank::Implicit && decl.origin == Origin::Program {
                let message = format!("`{}` means {winner} here, not the program's {qualified}", name.text);
                let help = format!("to mean the program's class, import it: `import {qualified}`");
                for &(_, span) in &name.uses {
                    linkage.advise(Diagnostic::warning(span, message.clone()).with_help(help.clone()));
                }
            }
            return false;
        }
        let earlier = linkage.bound(id).map(|ty| dotted(&linkage.decl(ty).name));
        let rivals = claims.iter().filter(|(rank, claimant)| rank == best || Some(claimant) == earlier.as_ref());
        let rivals: Vec<&str> = rivals.map(|(_, claimant)| claimant.as_str()).collect();
        if rivals.len() > 1 {
            let message = format!("`{}` could mean {}", name.text, rivals.join(" or "));
            for &(spec, span) in &name.uses {
                let help = String::from("write the qualified name, or import the one you mean");
                linkage.refuse(spec, Diagnostic::error(span, message.clone()).with_help(help));
            }
        }
        rivals.len() == 1
    }
}
