package ignore

import (
	"bytes"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A directive is the prefix and the verb, with or without a space between them.
const prefix, verb = "speclint:", "ignore"

// A Comment is a `# speclint:ignore RULE reason` comment, with the lines that it covers.
type Comment struct {
	Rules []string
	At    manifest.Span
	// First and Last are the lines that it covers.
	First, Last int
	// Document marks a comment that covers an object, wherever the object's fields come from.
	Document bool
}

// Covers reports whether a span starts in the comment's lines. One with no line is covered by a comment on the
// file's first document.
func (c Comment) Covers(span manifest.Span) bool {
	return span.File == c.At.File && c.First <= max(span.Line, 1) && max(span.Line, 1) <= c.Last
}

// Comments returns the ignore comments of a manifest, template or values file.
//
// A comment covers the field on its own line, or else the next one, with all that is nested under it. At the head of a
// document it covers the document. A template is not YAML until it is rendered, so all this goes by indentation.
func Comments(file string, text []byte) []Comment {
	// UTF-16, in which the prefix is spelt otherwise, has a zero byte in its first character.
	if !bytes.Contains(text, []byte(prefix)) && bytes.IndexByte(text[:min(4, len(text))], 0) < 0 {
		return nil
	}
	var comments []Comment
	lines := splitLines(yamlfile.Text(text))
	for i, l := range lines {
		directive, ok := strings.CutPrefix(l.comment, prefix)
		words := strings.Fields(directive)
		if !ok || len(words) == 0 || strings.TrimSuffix(words[0], ":") != verb {
			continue
		}
		comment := Comment{Rules: ruleList(words[1:]), At: manifest.Span{
			File: file, Line: i + 1, Column: l.commentColumn, EndLine: i + 1, EndColumn: l.endColumn,
		}}
		first, last, whole := scope(lines, i)
		comment.First, comment.Last, comment.Document = first+1, last+1, whole
		comments = append(comments, comment)
	}
	return comments
}

// ruleList reads the rule IDs, set apart by commas, that come before the reason.
func ruleList(words []string) []string {
	var rules []string
	for _, word := range words {
		for rule := range strings.SplitSeq(word, ",") {
			if rule = strings.TrimSuffix(rule, ":"); rule != "" {
				rules = append(rules, rule)
			}
		}
		if !strings.HasSuffix(word, ",") {
			break
		}
	}
	return rules
}

// scope returns the indices of the lines that the comment on line i covers, and whether they are a whole document.
func scope(lines []line, i int) (first, last int, whole bool) {
	start, end := documentAround(lines, i)
	field, parted := i, false
	for field <= end && !lines[field].isContent() {
		parted = parted || lines[field].isBlank()
		field++
	}
	switch {
	case field > end:
		return i, i, false
	case lines[field].namesObject(), parted && !hasContent(lines[start:i]), lines[i].isSeparator():
		return start, end, true
	}
	return i, blockEnd(lines[:end+1], field), false
}

// documentAround returns the first and last lines of the document that holds line i. Comments that come before a
// file's first separator belong to the document after it.
func documentAround(lines []line, i int) (start, end int) {
	start, end = i, i
	for start > 0 && !lines[start].isSeparator() {
		start--
	}
	for end+1 < len(lines) && (!lines[end+1].isSeparator() || !hasContent(lines[start:end+1])) {
		end++
	}
	return start, end
}

func hasContent(lines []line) bool {
	for _, l := range lines {
		if l.isContent() {
			return true
		}
	}
	return false
}

// blockEnd returns the last line of what is nested under the given one.
func blockEnd(lines []line, head int) int {
	if lines[head].isAction() {
		return head
	}
	last := head
	for i := head + 1; i < len(lines); i++ {
		l := lines[i]
		if !l.isContent() {
			continue
		}
		// YAML lets a list stand at the indentation of its key, and an action's own indentation means nothing.
		ownItem := l.indent == lines[head].indent && l.isItem() && !lines[head].isItem()
		if l.indent <= lines[head].indent && !ownItem && !l.isAction() {
			break
		}
		last = i
	}
	return last
}
