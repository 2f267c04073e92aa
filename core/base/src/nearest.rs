//! Finds the known name that a misspelt one most likely meant.

use crate::diagnostic::Help;

/// The help for an unknown name. It is empty if nothing is known at all.
pub fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Help {
    let folded = wanted.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&folded, &name.to_lowercase());
    let names = known.into_iter().filter(|name| name.contains(char::is_alphanumeric));
    let ranked = Vec::from_iter(names.map(|name| (distance(name), name)));
    let Some(&(distance, name)) = ranked.iter().min() else { return Help::default() };
    if distance > wanted.len().div_ceil(3) {
        return format!("the nearest known name is `{name}`").into();
    }
    // A tool may apply a fix unseen, so there is none where two names are as near.
    let is_alone = ranked.iter().all(|&(other_distance, other)| other_distance > distance || other == name);
    let rename = is_alone.then(|| Box::new((wanted.into(), name.into())));
    Help { text: Some(format!("did you mean `{name}`?")), rename }
}
