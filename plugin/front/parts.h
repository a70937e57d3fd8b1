/* What the files of plugin/front share. */

#ifndef STREAMCLK_PLUGIN_FRONT_PARTS_H
#define STREAMCLK_PLUGIN_FRONT_PARTS_H

void front_words_register(const char *plugin);
void front_calls_register(const char *plugin);

/* Makes every hooked function an ordinary one again. */
void front_calls_unhook();

#endif
