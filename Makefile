# Each target installs what it needs on a fresh Debian machine, apart from Rust itself.

APP_PACKAGES := build-essential pkg-config libclang-dev ffmpeg python3-pip libgl1 libegl1 libgl1-mesa-dri \
	libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1
TEST_PACKAGES := python3-venv xvfb xauth xdotool libxml2-utils

export PATH := $(PATH):$(HOME)/.cargo/bin
export ORT_DISABLE_TELEMETRY := 1
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
POLYSIGN := $(or $(CARGO_TARGET_DIR),target)/release/polysign
UV := $(CURDIR)/.tools/bin/uv
IN_MODELS := cd models && $(UV) run --frozen

# Installs those of the packages $(1) that are missing.
define apt
@missing=$$(for package in $(1); do \
	dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
if [ -n "$$missing" ]; then \
	$(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; fi
endef

.PHONY: run build test lint tools deb pack train accuracy peer gpu bench-window soak landmarks

## Opens the window. ARGS is passed on, as in `make run ARGS=--demo`.
run: build
	$(POLYSIGN) $(ARGS)

## Builds the program, and installs ONNX Runtime: with CUDA where there is an NVIDIA GPU.
build:
	@command -v cargo >/dev/null || { echo 'error: Rust 1.95 or later is needed; see https://rustup.rs' >&2; exit 1; }
	$(call apt,$(APP_PACKAGES))
	cargo build --release --locked
	$(POLYSIGN) doctor --install auto

## Runs every check.
test: lint
	cargo test --release --locked
	$(IN_MODELS) pytest -q

lint: tools
	cargo fmt --check
	cargo clippy --release --locked --all-targets -- -D warnings
	$(IN_MODELS) ruff format --check
	$(IN_MODELS) ruff check
	$(IN_MODELS) mypy polysign_models

tools: build
	$(call apt,$(TEST_PACKAGES))
	@test -x $(UV) || { python3 -m venv .tools && .tools/bin/pip install -q 'uv>=0.9'; }

## Builds a Debian package that holds the program, its models and the CPU runtime.
deb: build
	packaging/deb.sh $(POLYSIGN) $(dir $(POLYSIGN))

## Trains a pack on a prepared corpus, as in `make pack CORPUS=prepared PACK=my_pack CONFIG=quick`.
pack: tools
	PYTHONPATH=models $(UV) run --frozen --project models python -m polysign_models.sentences \
		"$(CORPUS)" --out "$(PACK)" --config "$(or $(CONFIG),default)" $(ARGS)

## Retrains the extractors, the ASL pack, the speller and the translator, and builds them into the program.
train: tools
	$(IN_MODELS) python -m polysign_models asl
	$(IN_MODELS) python -m polysign_models.spelling.train
	$(IN_MODELS) python -m polysign_models.language
	cargo build --release --locked

## Measures the figures of docs/accuracy.md.
accuracy: tools
	$(IN_MODELS) python -m polysign_models.accuracy $(ARGS)

## Times `polysign translate` in turns with MediaPipe Holistic.
peer: tools
	$(UV) run models/polysign_models/peer.py $(POLYSIGN) $(VIDEOS)

## Proves and times the CUDA path.
gpu: build
	python3 models/polysign_models/gpu.py $(POLYSIGN) $(VIDEOS)

## Times the window's frames and seeks, on a video of an hour.
bench-window: build
	cargo bench --locked --bench window -- speed "$(abspath $(VIDEO))"

## Runs the kiosk through eight hours of a video, looped and sped up, with faults.
soak: build
	cargo bench --locked --bench window -- soak "$(abspath $(VIDEO))"

## Converts the landmark networks again from MediaPipe's wheel.
landmarks: tools
	cd models && $(UV) run polysign_models/landmarks/convert.py work/float
	$(IN_MODELS) python -m polysign_models.landmarks.compress
