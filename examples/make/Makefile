# PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make
CC = clang-22
CFLAGS = -O3

RECIPES = kernel.recipes
POLLY_PLUGIN := $(shell pkg-config --variable=plugin polly-rs)
ifeq ($(POLLY_PLUGIN),)
$(error polly-rs was not found: add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH)
endif
# The hash is in a flag for compiler caches, and in a file's name for make.
POLLY_KEY := $(shell cat $(POLLY_PLUGIN) $(RECIPES) | sha256sum | cut -c-16)
POLLY_FLAGS := $(shell pkg-config --cflags polly-rs) -Xclang=-mllvm -Xclang=-polly-recipes=$(RECIPES) \
  -fplugin-arg-polly_rs-$(POLLY_KEY) -Rpass=polly

blend: main.o kernel.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

kernel.o: override CFLAGS += $(POLLY_FLAGS)
kernel.o: polly-$(POLLY_KEY).stamp

polly-$(POLLY_KEY).stamp:
	rm -f polly-*.stamp
	touch $@

.PHONY: clean
clean:
	rm -f blend *.o polly-*.stamp
