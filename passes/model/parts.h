/* The steps that build a model. Shared by the files of this folder only. */
#ifndef PASSES_MODEL_PARTS_H
#define PASSES_MODEL_PARTS_H

#include "passes/model/model.h"

/* statement.c: adds the statement with its domain, unless it never runs. */
void statement_add(loop_model *model, const nest_statement *source);

/* arrays.c: finds every statement's accesses, and sorts them into arrays. */
void arrays_find(loop_model *model);

/* subscripts.c: gives the array its strides, and each of its accesses subscripts. */
void subscripts_recover(loop_model *model, model_array *array);

/* relations.c: decides how the array's extent is found, and gives each access its relation. */
void relations_build(loop_model *model, model_array *array);

/* reductions.c: finds the statement's updates that may be regrouped. */
void updates_find(loop_model *model, model_statement *statement);

#endif
