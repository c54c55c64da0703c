PREFIX ?= /usr/local
TARGET := $(or $(CARGO_TARGET_DIR),target)
LUAHUD := $(TARGET)/release/luahud
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SONAME := $(shell sed -n 's/^const SONAME: &str = "\(.*\)";/\1/p' build.rs)
TO := $(DESTDIR)$(PREFIX)

.PHONY: run build test soak bench install header docs pictures

# Starts the demo, or with no display draws it to a file.
run: build
ifeq ($(DISPLAY),)
	$(LUAHUD) render scripts/demo.lua --frames 480 --size 900x460 --background '#2b3648' -o $(TARGET)/demo.png
	@echo "There is no display, so the demo is in $(TARGET)/demo.png"
else
	$(LUAHUD) scripts/demo.lua
endif

build:
	@tools/need build
	cargo build --release

test:
	@tools/need test
	cargo test

soak:
	@tools/need test
	SOAK_RELOADS=2000 cargo test --release --test it soak -- --nocapture

bench:
	@tools/need bench
	cargo bench --bench compare -- $(PARTS)

# It builds nothing, so that it can run under sudo.
install:
	@test -x $(LUAHUD) || { echo "Run 'make build' first." >&2; exit 1; }
	install -Dm755 $(LUAHUD) "$(TO)/bin/luahud"
	install -Dm755 $(TARGET)/release/libluahud.so "$(TO)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(TO)/lib/libluahud.so"
	install -Dm644 include/luahud.h "$(TO)/include/luahud.h"
	install -Dm644 -t "$(TO)/share/doc/luahud" LICENSE fonts/*.txt
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' include/luahud.pc.in | install -Dm644 /dev/stdin "$(TO)/lib/pkgconfig/luahud.pc"
	$(LUAHUD) manual | install -Dm644 /dev/stdin "$(TO)/share/man/man1/luahud.1"
	$(LUAHUD) completions bash | install -Dm644 /dev/stdin "$(TO)/share/bash-completion/completions/luahud"
	$(LUAHUD) completions zsh | install -Dm644 /dev/stdin "$(TO)/share/zsh/site-functions/_luahud"
	$(LUAHUD) completions fish | install -Dm644 /dev/stdin "$(TO)/share/fish/vendor_completions.d/luahud.fish"
	$(if $(DESTDIR)$(filter-out 0,$(shell id -u)),,ldconfig)

header:
	cargo install --quiet --locked --debug --root $(TARGET)/tools cbindgen@0.29.4
	$(TARGET)/tools/bin/cbindgen --config include/cbindgen.toml src/capi/mod.rs -o include/luahud.h $(CBINDGEN_FLAGS)

docs:
	UPDATE_DOCS=1 cargo test --lib reference

pictures: build
	@tools/need pictures
	$(LUAHUD) render docs/pictures/sheet-cells.lua --size 640x72 -o scripts/sheet.png
	$(LUAHUD) render docs/pictures/landscape.lua scripts/demo.lua --frames 480 --size 900x460 -o docs/pictures/demo.png
	$(LUAHUD) render scripts/gallery.lua --size 760x372 -o docs/pictures/gallery.png
	$(LUAHUD) render scripts/sheet.lua --size 680x232 -o docs/pictures/sheet.png
	$(LUAHUD) render docs/pictures/widgets.lua --frames 300 --size 920x500 -o docs/pictures/widgets.png
	cd docs/pictures && ! $(abspath $(LUAHUD)) render landscape.lua mistake.lua --frames 42 --size 760x130 -o banner.png
