# shellcheck shell=bash
# Installs what the scripts in this folder need. Sourced from the repository's root.

tools=$PWD/target/tools
mkdir -p "$tools"

# Installs Debian packages.
apt_install() {
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    DEBIAN_FRONTEND=noninteractive "${root[@]}" apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Installs the Debian package of each program that is missing.
need_programs() {
    local program
    PATH=$PATH:/usr/sbin
    for program in "$@"; do
        command -v "$program" >/dev/null || apt_install "$program"
    done
}

# Puts Node 24 or later on PATH.
need_node() {
    node -e 'process.exit(parseInt(process.versions.node) < 24 ? 1 : 0)' 2>/dev/null && return
    if [ ! -x "$tools/node/bin/node" ]; then
        command -v micromamba >/dev/null || { echo "install Node 24, or micromamba to fetch it" >&2; return 1; }
        micromamba create -q -y -p "$tools/node" -c conda-forge nodejs=24 >/dev/null
    fi
    PATH=$tools/node/bin:$PATH
}

# Installs a folder's npm packages, unless its lock file is unchanged since the last time.
need_npm_packages() {
    need_node
    if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed"; then
        (cd "$1" && npm ci --no-audit --no-fund --loglevel=error && cp package-lock.json node_modules/.installed)
    fi
}

# Puts a Python on PATH that has the packages of each given requirements file.
need_python_packages() {
    local file
    if [ ! -x "$tools/python/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        python3 -m venv "$tools/python"
    fi
    PATH=$tools/python/bin:$PATH
    for file in "$@"; do
        pip install -q --disable-pip-version-check -r "$file"
    done
}

# Installs what tests/interop/clients/isolate needs.
need_isolation() {
    PATH=$PATH:/usr/sbin command -v ip >/dev/null || apt_install iproute2
}

# Puts llama.cpp on PATH, and a small model for it in the file that MODEL_FILE names.
need_model() {
    if [ ! -x "$tools/llama/bin/llama-server" ]; then
        micromamba create -q -y -p "$tools/llama" -c conda-forge 'llama.cpp=*=cpu*' >/dev/null
    fi
    PATH=$PATH:$tools/llama/bin
    export MODEL_FILE=$tools/smollm2.gguf
    if [ ! -f "$MODEL_FILE" ]; then
        need_node
        need_python_packages <(echo huggingface_hub==2.9.0)
        hf download --quiet --local-dir "$tools/smollm2" HuggingFaceTB/SmolLM2-135M-Instruct \
            config.json tokenizer.json tokenizer_config.json model.safetensors >/dev/null
        node tests/interop/gguf.js "$tools/smollm2" "$MODEL_FILE"
    fi
}

# Puts promptfoo on PATH. It has no lock file here, since .ci/lint-scripts installs each of those.
need_promptfoo() {
    need_node
    if [ ! -x "$tools/promptfoo/node_modules/.bin/promptfoo" ]; then
        npm install --prefix "$tools/promptfoo" --no-audit --no-fund --loglevel=error promptfoo@0.126.0
    fi
    PATH=$tools/promptfoo/node_modules/.bin:$PATH
}
