// Ends a group of items before about one line in GROUP_SIZE. The line's own text decides, so an
// edit moves no other boundary, and every group but the edited one is reused.

#include "tree_sitter/parser.h"

enum Token { GROUP_START, GROUP_END, IN_RECOVERY };
enum { GROUP_SIZE = 32, HASHED_CHARACTERS = 40 };

static bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

// What continues an item is always punctuation.
static bool begins_item(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '"';
}

bool tree_sitter_tfsm_external_scanner_scan(void *state, TSLexer *lexer, const bool *is_valid) {
  (void)state;
  if (is_valid[IN_RECOVERY]) return false;
  lexer->result_symbol = is_valid[GROUP_START] ? GROUP_START : GROUP_END;
  lexer->mark_end(lexer);
  if (is_valid[GROUP_START]) return true;

  while (lexer->lookahead == ' ' || lexer->lookahead == '\t' || is_line_break(lexer->lookahead)) {
    lexer->advance(lexer, false);
  }
  if (!begins_item(lexer->lookahead)) return false;

  // FNV-1a.
  uint32_t hash = 2166136261U;
  for (int count = 0; count < HASHED_CHARACTERS; count++) {
    if (lexer->eof(lexer) || is_line_break(lexer->lookahead)) break;
    hash = (hash ^ (uint32_t)lexer->lookahead) * 16777619U;
    lexer->advance(lexer, false);
  }
  return (hash >> 16) % GROUP_SIZE == 0;
}

// The scanner keeps no state.
void *tree_sitter_tfsm_external_scanner_create(void) { return NULL; }

void tree_sitter_tfsm_external_scanner_destroy(void *state) { (void)state; }

unsigned tree_sitter_tfsm_external_scanner_serialize(void *state, char *buffer) {
  (void)state, (void)buffer;
  return 0;
}

void tree_sitter_tfsm_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {
  (void)state, (void)buffer, (void)length;
}
