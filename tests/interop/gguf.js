// Converts SmolLM2 from Hugging Face's layout (safetensors in BF16) to the GGUF file that llama.cpp loads.
//
// Use: node gguf.js MODEL_FOLDER OUTPUT

import fs from "node:fs";
import path from "node:path";

const [folder, output] = process.argv.slice(2);
const readJson = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
const config = readJson("config.json");
const tokenizer = readJson("tokenizer.json");

const ALIGNMENT = 32;
const TENSOR_TYPES = { f32: 0, bf16: 30 };
const TOKEN_TYPES = { normal: 1, control: 3 };
/** Parts of a tensor's name, and what llama.cpp calls them. */
const RENAMES = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  "model.layers": "blk",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
const u64 = (number) => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);
const text = (string) => Buffer.concat([u64(Buffer.byteLength(string)), Buffer.from(string)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

// A metadata value is its type's number, followed by its bytes.
const integer = (number) => [u32(4), u32(number)];
const float = (number) => [u32(6), Buffer.from(Float32Array.of(number).buffer)];
const boolean = (value) => [u32(7), Buffer.of(Number(value))];
const string = (value) => [u32(8), text(value)];
const strings = (items) => [u32(9), u32(8), u64(items.length), Buffer.concat(items.map(text))];
const integers = (items) => [u32(9), u32(5), u64(items.length), Buffer.from(Int32Array.from(items).buffer)];

function metadata() {
  const { vocab, merges } = tokenizer.model;
  const tokens = Object.keys(vocab).sort((a, b) => vocab[a] - vocab[b]);
  const special = new Set(tokenizer.added_tokens.map((token) => token.id));
  return {
    "general.architecture": string("llama"),
    "llama.block_count": integer(config.num_hidden_layers),
    "llama.context_length": integer(config.max_position_embeddings),
    "llama.embedding_length": integer(config.hidden_size),
    "llama.feed_forward_length": integer(config.intermediate_size),
    "llama.attention.head_count": integer(config.num_attention_heads),
    "llama.attention.head_count_kv": integer(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": float(config.rms_norm_eps),
    "llama.rope.freq_base": float(config.rope_theta),
    "tokenizer.ggml.model": string("gpt2"),
    "tokenizer.ggml.pre": string("smollm"),
    "tokenizer.ggml.tokens": strings(tokens),
    "tokenizer.ggml.token_type": integers(tokens.map((_, id) => TOKEN_TYPES[special.has(id) ? "control" : "normal"])),
    "tokenizer.ggml.merges": strings(merges.map((pair) => [pair].flat().join(" "))),
    "tokenizer.ggml.bos_token_id": integer(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": integer(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": boolean(false),
    "tokenizer.chat_template": string(readJson("tokenizer_config.json").chat_template),
  };
}

/** Hugging Face keeps the two halves of each head's rotary rows apart, and llama.cpp alternates them. */
function interleave(bytes, rows) {
  const headRows = config.hidden_size / config.num_attention_heads;
  const rowBytes = bytes.length / rows;
  const sourceRow = (_, row) => {
    const within = row % headRows;
    const source = row - within + (within >> 1) + ((within % 2) * headRows) / 2;
    return bytes.subarray(source * rowBytes, (source + 1) * rowBytes);
  };
  return Buffer.concat(Array.from({ length: rows }, sourceRow));
}

/** A BF16 number is the upper half of the same number in F32. */
function toF32(bytes) {
  const widen = (_, index) => bytes.readUInt16LE(index * 2) << 16;
  return Buffer.from(Uint32Array.from({ length: bytes.length / 2 }, widen).buffer);
}

function tensors() {
  const file = fs.readFileSync(path.join(folder, "model.safetensors"));
  const dataStart = 8 + Number(file.readBigUInt64LE());
  const entries = Object.entries(JSON.parse(file.toString("utf8", 8, dataStart)));
  return entries
    .filter(([name]) => name !== "__metadata__")
    .map(([original, { shape, data_offsets }]) => {
      const name = Object.entries(RENAMES).reduce((name, [from, to]) => name.replace(from, to), original);
      const bytes = file.subarray(dataStart + data_offsets[0], dataStart + data_offsets[1]);
      if (shape.length === 1) return { name, shape, type: TENSOR_TYPES.f32, data: padded(toF32(bytes)) };
      const rows = /attn_[qk]\./.test(name) ? interleave(bytes, shape[0]) : bytes;
      return { name, shape, type: TENSOR_TYPES.bf16, data: padded(rows) };
    });
}

const [values, weights] = [Object.entries(metadata()), tensors()];
const header = [Buffer.from("GGUF"), u32(3), u64(weights.length), u64(values.length)];
for (const [key, value] of values) header.push(text(key), ...value);
let offset = 0;
for (const { name, shape, type, data } of weights) {
  header.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
  offset += data.length;
}
fs.writeFileSync(`${output}.part`, padded(Buffer.concat(header)));
for (const { data } of weights) fs.appendFileSync(`${output}.part`, data);
fs.renameSync(`${output}.part`, output);
