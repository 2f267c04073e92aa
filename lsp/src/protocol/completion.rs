//! Offers as completion items.

use ide::{Offer, OfferKind};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, CompletionList, CompletionParams, CompletionResponse,
    Documentation, InsertTextFormat, Range, TextEdit,
};

use super::{Session, place, range};
use crate::documents::name_at;
use crate::view;

impl Session {
    pub fn completions(&mut self, asked: &CompletionParams) -> Option<CompletionResponse> {
        let asked = &asked.text_document_position_params;
        let name = name_at(&asked.text_document.uri)?;
        let project = self.workspace.project_of(&name)?;
        let found = view::complete(&project, &name, place(asked.position), &self.workspace.documents)?;
        let items =
            found.offers.into_iter().enumerate().map(|(rank, offer)| self.item(offer, rank, range(found.range)));
        let list =
            CompletionList { is_incomplete: found.is_partial, items: items.collect(), ..CompletionList::default() };
        Some(CompletionResponse::CompletionList(list))
    }

    fn item(&self, offer: Offer, rank: usize, range: Range) -> CompletionItem {
        let is_snippet = offer.takes_arguments && self.client.takes_snippets;
        let new_text = match offer.takes_arguments {
            true if is_snippet => offer.text.replace('$', "\\$") + "($1)",
            true => offer.text + "(",
            false => offer.text,
        };
        CompletionItem {
            label: offer.label,
            kind: Some(kind(offer.kind)),
            detail: offer.detail,
            documentation: offer.meaning.map(|text| Documentation::String(text.replace('`', ""))),
            sort_text: Some(format!("{rank:05}")),
            insert_text_format: is_snippet.then_some(InsertTextFormat::Snippet),
            text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text })),
            ..CompletionItem::default()
        }
    }
}

fn kind(kind: OfferKind) -> CompletionItemKind {
    match kind {
        OfferKind::Class => CompletionItemKind::Class,
        OfferKind::Package => CompletionItemKind::Module,
        OfferKind::Method => CompletionItemKind::Method,
        OfferKind::Field => CompletionItemKind::Field,
        OfferKind::Variable => CompletionItemKind::Variable,
        OfferKind::Operation => CompletionItemKind::Function,
        OfferKind::Keyword => CompletionItemKind::Keyword,
        OfferKind::Drawn => CompletionItemKind::Reference,
    }
}
