/* OpenMP's data-sharing clauses on connectors, and on memstreams that live on the heap. Such a
   variable is only a pointer to its contents, so a thread's or a task's copy would share them. */

#include "plugin/gcc.h"

#include "plugin/streams/storage.h"

static bool owns_memory(tree decl) {
  return VAR_P(decl) && (is_connector(decl) || dynamic_rank(decl) ||
                         (is_memstream(decl) && DECL_HAS_VALUE_EXPR_P(decl)));
}

static bool makes_copies(omp_clause_code code) {
  return code == OMP_CLAUSE_PRIVATE || code == OMP_CLAUSE_FIRSTPRIVATE ||
         code == OMP_CLAUSE_LASTPRIVATE || code == OMP_CLAUSE_REDUCTION;
}

bool is_sharing_clause(tree part) {
  return TREE_CODE(part) == OMP_CLAUSE &&
         (OMP_CLAUSE_CODE(part) == OMP_CLAUSE_SHARED || makes_copies(OMP_CLAUSE_CODE(part))) &&
         (owns_memory(OMP_CLAUSE_DECL(part)) || OMP_CLAUSE_CODE(part) == OMP_CLAUSE_SHARED);
}

static void refuse_copy(location_t where, tree decl, const char *how, const char *remedy) {
  diagnose_error(where,
                 diagnostic_text("%s the %s '%s', whose contents are on the heap", how,
                                 is_connector(decl) ? "connector" : "memstream", name_of(decl)),
                 remedy);
}

/* Under default(none), the variables that stand behind a memstream have to be named too. */
static void share_hidden_variables(tree clause) {
  tree decl = OMP_CLAUSE_DECL(clause);
  auto_vec<tree> hidden;
  if (dynamic_rank(decl)) {
    hidden.safe_push(dynamic_outer_extent(decl));
    hidden.safe_push(dynamic_capacity(decl));
  } else if (DECL_HAS_VALUE_EXPR_P(decl) && TREE_CONSTANT(TYPE_SIZE(TREE_TYPE(decl)))) {
    /* GCC itself adds the pointer of a variable-length array. */
    hidden.safe_push(TREE_OPERAND(DECL_VALUE_EXPR(decl), 0));
  }
  for (tree variable : hidden) {
    if (!VAR_P(variable))
      continue;
    tree added = build_omp_clause(OMP_CLAUSE_LOCATION(clause), OMP_CLAUSE_SHARED);
    OMP_CLAUSE_DECL(added) = variable;
    OMP_CLAUSE_CHAIN(added) = OMP_CLAUSE_CHAIN(clause);
    OMP_CLAUSE_CHAIN(clause) = added;
  }
}

static bool declares(tree code, tree decl) {
  bool found = false;
  each_part(&code, [&](tree *part, int *) {
    found |= TREE_CODE(*part) == DECL_EXPR && DECL_EXPR_DECL(*part) == decl;
  });
  return found;
}

/* Whether a clause says how the task treats DECL. */
static bool is_listed(tree task, tree decl) {
  for (tree clause = OMP_CLAUSES(task); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (is_sharing_clause(clause)
            ? OMP_CLAUSE_DECL(clause) == decl
            : OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_DEFAULT &&
                  OMP_CLAUSE_DEFAULT_KIND(clause) == OMP_CLAUSE_DEFAULT_SHARED)
      return true;
  return false;
}

/* A task copies what the team does not share: the locals of OWN, the code of one thread. */
static void check_task(tree task, tree own) {
  each_part(&OMP_BODY(task), [&](tree *part, int *) {
    if (owns_memory(*part) && !is_global_var(*part) && declares(own, *part) &&
        !declares(task, *part) && !is_listed(task, *part))
      refuse_copy(EXPR_LOCATION(task), *part, "this task would copy",
                  "name it in a 'shared' clause, or declare it inside the task");
  });
}

static void check_code(tree own) {
  each_part(&own, [&](tree *part, int *descend) {
    if (TREE_CODE(*part) == OMP_PARALLEL) {
      check_code(OMP_CLAUSES(*part));
      check_code(OMP_BODY(*part));
      *descend = 0;
    } else if (TREE_CODE(*part) == OMP_TASK || TREE_CODE(*part) == OMP_TASKLOOP) {
      check_task(*part, own);
    } else if (is_sharing_clause(*part) && makes_copies(OMP_CLAUSE_CODE(*part))) {
      refuse_copy(OMP_CLAUSE_LOCATION(*part), OMP_CLAUSE_DECL(*part), "this clause would copy",
                  "declare it inside the construct, so that each thread has its own");
    } else if (is_sharing_clause(*part) && owns_memory(OMP_CLAUSE_DECL(*part))) {
      share_hidden_variables(*part);
    }
  });
}

void check_data_sharing(tree function) {
  if (flag_openmp)
    check_code(DECL_SAVED_TREE(function));
}
