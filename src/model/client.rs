//! Asks a model, within the limits on time and size, and tries again when its server is busy.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::time::{Duration, Instant};

use super::answer::{Answer, Error};
use super::command;
use super::definition::{Backend, Endpoint, Model};
use super::http::{self, Failure, Retry};
use super::request::Request;

const MAX_ANSWER_BYTES: usize = 1 << 20;
const MAX_RETRIES: u32 = 3;
/// The first wait when the server names none. Each later one is twice as long.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// What happens while an answer is on its way.
pub enum Progress<'a> {
    Text(&'a str),
    /// The server is busy. The text says so, and when the next try is.
    Waiting(&'a str),
}

#[derive(Default)]
pub struct Client {
    by_origin: RefCell<HashMap<String, genai::Client>>,
}

impl Client {
    /// Dropping the future closes the connection, or ends the program.
    pub async fn ask(
        &self,
        model: &Model,
        request: Request<'_>,
        on_progress: &dyn Fn(Progress),
    ) -> Result<Answer, Error> {
        let mut retries = 0;
        loop {
            let Failure { message, retry } = match self.try_once(model, request, on_progress).await
            {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            let message = model.secrets.mask_error(&message);
            let wait = match retry {
                Retry::Never => return Err(Error(message)),
                _ if retries == MAX_RETRIES => {
                    return Err(Error(format!("{message} (tried {} times)", retries + 1)));
                }
                Retry::After(wait) if wait > LONGEST_WAIT => {
                    let seconds = wait.as_secs();
                    return Err(Error(format!("{message} (it asks to wait {seconds} s)")));
                }
                Retry::After(wait) => wait,
                Retry::Soon => FIRST_WAIT * 2_u32.pow(retries),
            };
            let seconds = wait.as_secs_f64();
            on_progress(Progress::Waiting(&format!(
                "{message}; trying again in {seconds:.1} s"
            )));
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn try_once(
        &self,
        model: &Model,
        request: Request<'_>,
        on_progress: &dyn Fn(Progress),
    ) -> Result<Answer, Failure> {
        let start = Instant::now();
        let (mut text, mut pending) = (String::new(), String::new());
        let mut on_text = |piece: &str| {
            let piece = model.secrets.mask_piece(&mut pending, piece);
            if text.len() + piece.len() > MAX_ANSWER_BYTES {
                let limit = MAX_ANSWER_BYTES >> 20;
                return Err(format!("the answer exceeded the limit of {limit} MiB"));
            }
            text += &piece;
            on_progress(Progress::Text(&piece));
            Ok(())
        };
        let streaming = self.stream(model, request, &mut on_text);
        let Ok(answer) = tokio::time::timeout(model.timeout, streaming).await else {
            return Err(Failure::from(format!(
                "timed out: {} gave no complete answer within {} s (the model's `timeout`)",
                model.destination(),
                model.timeout.as_secs_f64()
            )));
        };
        let answer = answer?;
        on_progress(Progress::Text(&pending));
        Ok(Answer {
            text: text + &pending,
            seconds: start.elapsed().as_secs_f64(),
            ..answer
        })
    }

    async fn stream(
        &self,
        model: &Model,
        request: Request<'_>,
        on_text: &mut dyn FnMut(&str) -> Result<(), String>,
    ) -> Result<Answer, Failure> {
        match &model.backend {
            Backend::Http(endpoint) => {
                let (chat, client) = (request.to_chat(endpoint.api)?, self.http(endpoint)?);
                http::stream(&client, (endpoint, &model.secrets), chat, on_text).await
            }
            Backend::Command { program, arguments } => {
                let input = request.to_text()?;
                command::stream((program, arguments), &model.secrets, input, on_text).await?;
                Ok(Answer::default())
            }
        }
    }

    fn http(&self, endpoint: &Endpoint) -> Result<genai::Client, String> {
        Ok(match self.by_origin.borrow_mut().entry(endpoint.origin()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => entry.insert(http::client_for(endpoint)?).clone(),
        })
    }
}

/// Runs `work` on this thread. If `stop` resolves first, `work` is dropped and the result is `None`.
pub fn run_until<T>(
    work: impl Future<Output = T>,
    stop: impl Future<Output = ()>,
) -> io::Result<Option<T>> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(async {
        tokio::select! {
            biased;
            () = stop => None,
            result = work => Some(result),
        }
    });
    // A name lookup that hangs must not delay the exit.
    runtime.shutdown_background();
    Ok(result)
}
