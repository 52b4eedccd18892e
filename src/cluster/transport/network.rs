use bytes::Bytes;
use futures_util::stream::LocalBoxStream;

use crate::model::Refusal;

/// Takes frames to a node's inbox. It may lose, delay or reorder any of them.
pub trait Transport: Send + 'static {
    /// Connects, and gives the frames that come to this node's inbox.
    async fn listen(&mut self, inbox: &str) -> Result<LocalBoxStream<'static, Bytes>, Refusal>;
    fn is_connected(&self) -> bool;
    fn max_frame_bytes(&self) -> usize;
    async fn publish(&self, inbox: &str, frame: Bytes);
}

pub fn unavailable(message: impl Into<String>) -> Refusal {
    Refusal::new("unavailable", message.into())
}
