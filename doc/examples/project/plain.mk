CFLAGS += -O2 $(shell pkg-config --cflags streamclk)
LDLIBS += $(shell pkg-config --libs streamclk)

scale: scale.c
