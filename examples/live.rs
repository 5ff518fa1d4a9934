//! Draws a record in the terminal as the model writes it.
//!
//! ```sh
//! cargo run --release --example live --features local
//! ```

use futures_util::StreamExt;
use serde::Deserialize;
use zodstructor::{Client, Event, Structured};

const TEXT: &str = "Pancakes serve 4. The ingredients are flour, milk and eggs. \
    The method: whisk everything into a batter and fry it in a hot pan.";

#[derive(Deserialize, Structured)]
#[structured(partial)]
struct Recipe {
    title: String,
    #[min(1)]
    serves: u32,
    ingredients: Vec<String>,
    method: String,
}

/// Draws four lines, cut to a width that will not wrap, and without the model's control characters.
fn draw(recipe: PartialRecipe) {
    let rows = [
        ("Title", recipe.title),
        ("Serves", recipe.serves.map(|serves| serves.to_string())),
        ("Ingredients", recipe.ingredients.map(|all| all.join(", "))),
        ("Method", recipe.method),
    ];
    print!("\x1b[4F");
    for (label, value) in rows {
        let value: String = value.as_deref().unwrap_or("…").chars().filter(|c| !c.is_control()).take(66).collect();
        println!("\x1b[2K{label:>12}  {value}");
    }
}

#[tokio::main]
async fn main() -> Result<(), String> {
    let client = Client::from_env().map_err(|error| error.to_string())?;
    let mut stream = Recipe::extract(&client, TEXT).stream();
    print!("\n\n\n\n");
    while let Some(event) = stream.next().await {
        let event = event.map_err(|error| error.to_string())?;
        stream.partial_as().into_iter().for_each(draw);
        if let Event::Done(Recipe { title, serves, ingredients, method }) = event {
            println!(
                "\nValid: {title:?} for {serves}, with {} ingredients and {} words of method.",
                ingredients.len(),
                method.split_whitespace().count()
            );
        }
    }
    Ok(())
}
