/* Mistakes between blocks, and in a graph's declaration. All those in a file are reported. */

#include <streamclk.h>

sclk_block void one(double x, sclk_export double y) { /* { dg-note "'one' exports it here" } */
  y = x;
}

sclk_block void two(sclk_export double y) { /* { dg-note "'two' exports it here" } */
  y = 2;
}

/* { dg-error "two predecessors of 'both' export 'y': 'one' and 'two'" .+1 } */
sclk_block sclk_preds(one, two) void both(double y, sclk_out double r) {
  r = y;
}

/* { dg-error "'narrow' imports 'float y', but 'one' exports 'double y'" .+1 } */
sclk_block sclk_preds(one) void narrow(float y, sclk_out double r) {
  r = y;
}

/* A graph of blocks that are in error adds nothing. */
sclk_graph(both) void quiet(double x, sclk_out double r);

/* ---- Only direct imports */

sclk_block sclk_preds(one) void middle(double y, sclk_export double z) {
  z = y;
}

/* { dg-error "'last' imports 'y', but 'one' is not a direct predecessor" .+2 } */
/* { dg-warning "'last' takes 'y' from the graph 'shadowed', not from 'one'" .+1 } */
sclk_block sclk_preds(middle) void last(double y, double z, sclk_out double r) {
  r = y + z;
}

sclk_graph(last) void indirect(double x, sclk_out double r);
sclk_graph(last) void shadowed(double x, double y, sclk_out double r);

/* { dg-warning "the stream 'z' is the graph's, not the export of 'middle'" .+1 } */
sclk_block sclk_preds(middle) void streamed(sclk_stream double z, sclk_out double r) {
  r = z;
}

/* ---- One store on a path */

sclk_block void again(sclk_stream double u, sclk_out double r) { /* { dg-note "declares it as" } */
  if (u > 0)
    r = u; /* { dg-error "'r' is stored twice on one path in the graph 'stored'" } */
}

sclk_block void unconditional(sclk_out double r) {
  r = 1;
}

sclk_graph(unconditional, again) void stored(sclk_stream double u, sclk_out double r);
/* { dg-note "first stored here" .-4 } */

/* ---- The parameter list */

/* { dg-error "the graph 'missing' is missing the parameter 'u'" .+2 } */
/* { dg-note {right list is: missing\(sclk_out double r, sclk_stream double u\)} .+1 } */
sclk_graph(again) void missing(sclk_out double r);

sclk_graph(again) void unused(sclk_stream double u, sclk_out double r,
                              int n, /* { dg-error "the parameter 'n' is unused" } */
                              sclk_export double y); /* { dg-error "no output block exports" } */
/* { dg-note {right list is: unused\(sclk_stream double u, sclk_out double r\)} .-2 } */

sclk_graph(again) void mistyped(double u, /* { dg-error "'double u' has the wrong role" } */
                                sclk_out float r); /* { dg-error "float r' has the wrong type" } */
/* { dg-note {right list is: mistyped\(sclk_stream double u, sclk_out double r\)} .-2 } */

sclk_block void sums(sclk_stream int k[2], sclk_accumulate(+) int n) {
  n = k[0];
}

sclk_graph(sums) void folded(sclk_stream int k[3],        /* { dg-error "wrong type" } */
                             sclk_accumulate(max) int n); /* { dg-error "wrong role" } */

sclk_block void reads(double r, sclk_out double s) { /* { dg-error "another block .* disagrees" } */
  s = r;
}

sclk_graph(unconditional, reads) void clash(sclk_out double r, sclk_out double s);

/* { dg-error "two outputs of 'ambiguous' export 'y'" .+1 } */
sclk_graph(one, two) void ambiguous(double x, sclk_export double y);

/* ---- Declarations */

sclk_block void egg(sclk_export int e);

sclk_block sclk_preds(egg) void hen(sclk_out int h) { /* { dg-error "cycle: hen -> egg -> hen" } */
  h = 1;
}

sclk_graph(hen) void early(sclk_out int h); /* { dg-error "the block 'egg' is not defined yet" } */

sclk_block sclk_preds(hen) void egg(sclk_export int e) { /* { dg-note "'egg' follows 'hen'" } */
  e = 1;
}

sclk_graph(hen) void circular(sclk_out int h);

void plain(void);
sclk_graph(plain) void odd(sclk_out int h); /* { dg-error "'plain', which is not a block" } */
sclk_graph(nothing) void of_nothing(sclk_out int h); /* { dg-error "nothing.* undeclared" } */
sclk_graph() void empty(sclk_out int h);             /* { dg-error "no output block" } */
sclk_preds(one) void stray(void);                    /* { dg-error "is not a block" } */
sclk_block int valued(void);                         /* { dg-error "cannot return a value" } */

sclk_graph(two) void repeated(sclk_export double y); /* { dg-note "first defined here" } */
sclk_graph(two) void repeated(sclk_export double y); /* { dg-error "is defined twice" } */

sclk_graph(two) void bodied(sclk_export double y) { /* { dg-error "whose body comes from its" } */
  y = 1;
}

sclk_kernel void promised(sclk_stream double y);
sclk_graph(two) void promised(sclk_export double y); /* { dg-error "other roles" } */

void caller(double a[4]) {
  missing(a);
  quiet(1, a);
}
