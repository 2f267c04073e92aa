//! Decides which declared types a spec's names mean.
//!
//! A spec says `Order`, and the run has `shop.Order` in a class folder and `org.hibernate.Order` in a jar. Each type makes
//! a *claim* to the name, ranked as a compiler would: a qualified name, then an import, then the program before its
//! libraries. The best claim wins, and two that are equally good refuse the spec. A host announces the classes that it
//! knows of beforehand, so that the winner does not depend on which loads first.

use hashbrown::HashMap;

use super::TypeTable;
use crate::diagnostic::Diagnostic;
use crate::names::{NameId, Rank, TypeNames, dotted};
use crate::problems::{Problem, Problems};
use crate::types::{Origin, TypeDecl};

/// By plain name, the types known so far that it could mean.
#[derive(Default)]
pub(super) struct Claims(HashMap<NameId, Vec<(Rank, String)>>);

impl Claims {
    pub fn expect(&mut self, names: &TypeNames, name: &str, origin: Origin) {
        for &id in names.ending_like(name) {
            let Some(rank) = names.get(id).rank(name, origin) else { continue };
            let (claims, qualified) = (self.0.entry(id).or_default(), dotted(name));
            match claims.iter_mut().find(|(_, known)| *known == qualified) {
                Some((known, _)) => *known = rank.min(*known),
                None => claims.push((rank, qualified)),
            }
            claims.sort();
        }
    }

    /// The qualified name of the type with the best claim.
    pub fn best(&self, name: NameId) -> Option<&str> {
        Some(&self.0.get(&name)?.first()?.1)
    }

    /// The names that mean the type. A name that it makes ambiguous refuses the specs that use it.
    pub fn bind(&mut self, types: &TypeTable, decl: &TypeDecl, problems: &mut Problems) -> Vec<NameId> {
        let names = &*types.names;
        self.expect(names, &decl.name, decl.origin);
        let plain = names.ending_like(&decl.name).iter().filter(|&&id| self.wins(types, id, decl, problems));
        let patterns = names.patterns().iter().filter(|&&id| names.get(id).matches_pattern(decl));
        plain.chain(patterns).copied().collect()
    }

    fn wins(&self, types: &TypeTable, id: NameId, decl: &TypeDecl, problems: &mut Problems) -> bool {
        let name = types.names.get(id);
        let qualified = dotted(&decl.name);
        let claims = self.0.get(&id).map_or(&[][..], Vec::as_slice);
        let Some(&(rank, _)) = claims.iter().find(|(_, claimant)| *claimant == qualified) else { return false };
        let (best, winner) = &claims[0];
        if rank > *best {
            if *best == Rank::Implicit && decl.origin == Origin::Program {
                let message = format!("`{}` means {winner} here, not the program's {qualified}", name.text);
                let help = format!("to mean the program's class, import it: `import {qualified}`");
                for &(_, span) in &name.uses {
                    problems.push(Problem::Advice(Diagnostic::warning(span, message.clone()).with_help(help.clone())));
                }
            }
            return false;
        }
        let earlier = types.bound(id).map(|ty| dotted(&types.decl(ty).name));
        let rivals = claims.iter().filter(|(rank, claimant)| rank == best || Some(claimant) == earlier.as_ref());
        let rivals: Vec<&str> = rivals.map(|(_, claimant)| claimant.as_str()).collect();
        if rivals.len() > 1 {
            let message = format!("`{}` could mean {}", name.text, rivals.join(" or "));
            for &(spec, span) in &name.uses {
                let help = String::from("write the qualified name, or import the one you mean");
                problems.push(Problem::Refusal(spec, Diagnostic::error(span, message.clone()).with_help(help)));
            }
        }
        rivals.len() == 1
    }
}
