# Each target installs what it needs on a fresh Debian machine, apart from Rust itself.

APP_PACKAGES := build-essential pkg-config libclang-dev ffmpeg python3-pip libgl1 libegl1 libgl1-mesa-dri \
	libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1 libasound2-dev libasound2-plugins espeak-ng
TEST_PACKAGES := python3-venv xvfb xauth xdotool libxml2-utils x11-xserver-utils x11-utils openbox wmctrl xclip \
	sway wl-clipboard wtype zenity dbus at-spi2-core libwayland-egl1 pulseaudio pulseaudio-utils
WINDOWS_PACKAGES := build-essential gcc-mingw-w64-x86-64-win32 nasm zip xz-utils python3-pip
WINDOWS := x86_64-pc-windows-gnu
# The oldest and the newest that the manual claims.
FFMPEG_VERSIONS := 4.4 9

export PATH := $(PATH):$(HOME)/.cargo/bin
export ORT_DISABLE_TELEMETRY := 1
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
TARGET := $(or $(CARGO_TARGET_DIR),target)
POLYSIGN := $(TARGET)/release/polysign
DATA := $(abspath $(or $(POLYSIGN_DATA),../shared/data))
TALK := _20g7MG8K1U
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

.PHONY: run build speech test ffmpeg-versions lint tools deb windows pack train accuracy peer gpu bench-window subtitling soak landmarks

## Opens the window. ARGS is passed on, as in `make run ARGS=--demo`.
run: speech
	$(POLYSIGN) $(ARGS)

## Builds the program, and installs ONNX Runtime: with CUDA where there is an NVIDIA GPU.
build:
	@command -v cargo >/dev/null || { echo 'error: Rust 1.95 or later is needed; see https://rustup.rs' >&2; exit 1; }
	$(call apt,$(APP_PACKAGES))
	cargo build --release --locked
	$(POLYSIGN) doctor --install auto

## Fetches the models that hear and speak. Everything else works without them.
speech: build
	-$(POLYSIGN) doctor --install speech

## Runs every check.
test: lint speech
	cargo test --release --locked
	$(MAKE) ffmpeg-versions
	$(IN_MODELS) pytest -q

## Reads recordings through other versions of ffmpeg, which micromamba fetches from conda-forge.
ffmpeg-versions:
	@command -v micromamba >/dev/null || { echo 'skipped: other versions of ffmpeg need micromamba'; exit 0; }; \
	for version in $(FFMPEG_VERSIONS); do folder=$(CURDIR)/.tools/ffmpeg-$$version; \
		{ test -x $$folder/bin/ffmpeg || micromamba create -qy -p $$folder -c conda-forge ffmpeg=$$version; } && \
		PATH="$$folder/bin:$$PATH" cargo test --release --locked --test end_to_end recordings:: -- --skip screen || exit 1; done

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

## Builds a portable package for Windows.
windows:
	$(call apt,$(WINDOWS_PACKAGES))
	rustup target add $(WINDOWS)
	CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS='-C link-arg=-Wl,--exclude-all-symbols' \
		cargo build --release --locked --target $(WINDOWS)
	packaging/windows.sh $(TARGET)/$(WINDOWS)/release/polysign.exe $(TARGET)

## Trains a pack on a prepared corpus, as in `make pack CORPUS=prepared PACK=my_pack CONFIG=quick`.
pack: tools
	PYTHONPATH=models $(UV) run --frozen --project models python -m polysign_models.sentences \
		"$(CORPUS)" --out "$(PACK)" --config "$(or $(CONFIG),default)" $(ARGS)

## Trains the ASL pack, the speller and the translator further, from the shipped files, and builds them into the program.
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

## Subtitles one talk of the corpus by keyboard, and counts the keys and the cue boundaries that need no move.
subtitling: build
	mkdir -p $(TARGET)/talk
	for video in $(DATA)/fluent/asl/$(TALK)_*.mp4; do \
		$(POLYSIGN) track $$video --force --out $(TARGET)/talk/$$(basename $$video .mp4).pose || exit 1; done
	cargo bench --locked --bench window -- subtitle $(DATA)/fluent/asl.tsv $(TALK) $(abspath $(TARGET)/talk)

## Runs the kiosk through eight hours of a video, looped and sped up, with faults.
soak: build
	cargo bench --locked --bench window -- soak "$(abspath $(VIDEO))"

## Converts the landmark networks again from MediaPipe's wheel.
landmarks: tools
	cd models && $(UV) run polysign_models/landmarks/convert.py work/float
	$(IN_MODELS) python -m polysign_models.landmarks.compress
