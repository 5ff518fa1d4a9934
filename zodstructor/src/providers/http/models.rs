//! Listing a server's models, page by page.

use serde::Deserialize;

use super::Http;
use crate::error::{Error, ErrorKind};
use crate::providers::servers::Family;

impl Http {
    pub async fn models(&self) -> Result<Vec<String>, Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Listing {
            Page {
                data: Option<Vec<Model>>,
                models: Option<Vec<Model>>,
                has_more: Option<bool>,
                last_id: Option<String>,
                #[serde(rename = "nextPageToken")]
                next_page_token: Option<String>,
            },
            // Together answers with a bare list.
            Bare(Vec<Model>),
        }
        #[derive(Deserialize)]
        struct Model {
            id: Option<String>,
            name: Option<String>,
        }
        const MAX_PAGES: usize = 100;

        let (mut names, mut cursor) = (Vec::new(), None::<String>);
        for _ in 0..MAX_PAGES {
            let mut url = self.url(&["models"])?;
            if let Some(cursor) = &cursor {
                url.query_pairs_mut()
                    .append_pair(if self.home.family == Family::Gemini { "pageToken" } else { "after_id" }, cursor);
            }
            let (models, next) = match self.ask_json(url, None, self.transport_retries).await? {
                Listing::Page { data, models, has_more, last_id, next_page_token } => (
                    data.or(models).unwrap_or_default(),
                    next_page_token.or(last_id.filter(|_| has_more == Some(true))),
                ),
                Listing::Bare(models) => (models, None),
            };
            names.extend(
                models.into_iter().filter_map(|model| {
                    model.id.or(model.name.map(|name| name.trim_start_matches("models/").to_owned()))
                }),
            );
            match next.filter(|next| !next.is_empty() && Some(next) != cursor.as_ref()) {
                Some(next) => cursor = Some(next),
                None => return Ok(names),
            }
        }
        Err(Error::new(ErrorKind::OverLimit, format!("the list of models has more than {MAX_PAGES} pages")))
    }
}
