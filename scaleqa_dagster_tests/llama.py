"""A real llama.cpp server on loopback, with a small chat model from the hub."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from scaleqa_dagster_tests.running import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(path):
    """Converts the model's own weights, since its publisher offers no GGUF file of it."""
    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in special else "NORMAL"] for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        weights, kind = tensor.float().numpy(), None
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the halves of a rotary head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 2:
            weights = gguf.quantize(weights, kind := gguf.GGMLQuantizationType.Q8_0)
        writer.add_tensor(names.get_name(name, [".weight"]), weights, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(folder, context):
    """Runs the server, and gives its base URL."""
    program = shutil.which("llama-server")
    assert program, "the slow tests need llama.cpp's llama-server on the PATH"
    write_gguf(folder / "model.gguf")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size {context} --parallel 1 --threads 1 --offline"
    options += " --no-cache-prompt"  # A cached prefix rounds differently, and can change the reply.
    process = subprocess.Popen([program, "--model", folder / "model.gguf", *options.split()])

    def is_ready():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    try:
        wait_for(is_ready)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
