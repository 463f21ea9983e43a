//! The messages between accsim and a worker process. Each [`Request`] gets one [`Reply`].

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;

/// A position in a buffer of the worker. A buffer keeps its address until it is released, so a library can retain it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BufferPosition {
    pub buffer_id: u64,
    pub buffer_len: u64,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Argument {
    /// An integer of any width, or a pointer that a library has returned.
    Integer(u64),
    F32(f32),
    F64(f64),
    ComplexF32([f32; 2]),
    ComplexF64([f64; 2]),
    Buffer(BufferPosition),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultType {
    #[default]
    Void,
    Integer,
    F32,
    F64,
    ComplexF32,
    ComplexF64,
    Pointer,
    /// A pointer to a NUL-terminated string, or null.
    String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Call {
    pub symbol: String,
    /// The IDs of the buffers that are freed before the call.
    pub released_buffers: Vec<u64>,
    /// The bytes that are stored before the call.
    pub inputs: Vec<(BufferPosition, ByteBuf)>,
    pub arguments: Vec<Argument>,
    pub result_type: ResultType,
    /// The start and the length of each range that the reply includes.
    pub outputs: Vec<(BufferPosition, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    FindSymbol(String),
    /// Reads a number of bytes at a symbol.
    ReadVariable(String, u64),
    Call(Call),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ReplyValue {
    /// The bits of a number or a pointer, or of the two parts of a complex number.
    Words([u64; 2]),
    /// A pointer into a buffer that was an argument.
    Buffer(BufferPosition),
    /// A string without its terminator, the value of a variable, or the path of the file that defines a symbol.
    Bytes(ByteBuf),
    UndefinedSymbol,
    /// The dynamic loader's message.
    LoadError(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub value: ReplyValue,
    /// The bytes of each of [`Call::outputs`].
    pub outputs: Vec<ByteBuf>,
}

impl From<ReplyValue> for Reply {
    fn from(value: ReplyValue) -> Self {
        Self { value, outputs: Vec::new() }
    }
}

/// Writes the length of the encoded `message`, and then its bytes.
pub fn write_message(mut writer: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_vec(message).map_err(io::Error::other)?;
    writer.write_all(&[&(bytes.len() as u64).to_le_bytes(), &bytes[..]].concat())
}

pub fn read_message<T: DeserializeOwned>(mut reader: impl Read) -> io::Result<T> {
    let mut len = [0; 8];
    reader.read_exact(&mut len)?;
    let mut bytes = Vec::new();
    reader.take(u64::from_le_bytes(len)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
