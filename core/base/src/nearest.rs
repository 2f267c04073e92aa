//! Finds the known name that a misspelt one most likely meant.

/// The help line for an unknown name, unless nothing is known at all.
pub fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let folded = wanted.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&folded, &name.to_lowercase());
    let (distance, name) = known
        .into_iter()
        .filter(|name| name.contains(char::is_alphanumeric))
        .map(|name| (distance(name), name))
        .min()?;
    Some(if distance <= wanted.len().div_ceil(3) {
        format!("did you mean `{name}`?")
    } else {
        format!("the nearest known name is `{name}`")
    })
}
