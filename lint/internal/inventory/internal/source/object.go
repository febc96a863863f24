// Package source holds what every reader of inventory files needs: objects that know their place in a file, checks of
// their fields, notes, and printing.
package source

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/inventory/internal/pieces"
	"github.com/speclint/speclint/render/manifest"
)

// An Object is a document, an item of a List, or a part of either.
type Object struct {
	yamlfile.Document
	Piece pieces.Piece
	// Trimmed is a copy of Root with only the fields that its kind keeps.
	Trimmed *yaml.Node
	ID      Identity
}

// An Identity names an object. Namespace is empty for a kind that has none.
type Identity struct{ Kind, Namespace, Name string }

// String returns Kind/name.
func (id Identity) String() string { return id.Kind + "/" + id.Name }

// Part returns the part of the object that is at a path.
func (o Object) Part(path ...string) Object {
	return Object{Document: o.At(path...), Piece: o.Piece, ID: o.ID}
}

// Span returns the place in the file of the field at a path, or of its nearest parent.
func (o Object) Span(path ...string) manifest.Span {
	return manifest.Span(o.Piece.InFile(o.Locate(path...)))
}

// Errorf returns an error at the object itself.
func (o Object) Errorf(format string, args ...any) error {
	return ErrorAt(o.Span(), format, args...)
}

// ErrorAt returns an error that names a file and a line.
func ErrorAt(at manifest.Span, format string, args ...any) error {
	return &yamlfile.Error{Span: yamlfile.Span(at), Cause: fmt.Sprintf(format, args...)}
}

// InFile moves the position of one of yamlfile's errors from the piece to the file.
func (o Object) InFile(err error) error {
	if located, ok := errors.AsType[*yamlfile.Error](err); ok {
		located.Span = o.Piece.InFile(located.Span)
	}
	return err
}

// DecodeTrimmed stores the fields of Trimmed.
func (o Object) DecodeTrimmed(into any) error {
	if mismatches := yamlfile.DecodeObject(o.Trimmed, nil, into); len(mismatches) > 0 {
		return ErrorAt(o.Span(mismatches[0].Path...), "%s: %s", o.ID, mismatches[0].Cause)
	}
	return nil
}

// DecodeChecked is DecodeTrimmed for kinds whose every field is known. In an object that a person wrote, a key that is
// close to a known field is an error. Any other key, and any key in what an API server printed, may be a field of a
// later version.
func (o Object) DecodeChecked(into any) error {
	if o.HandWritten() {
		if err := misspelling(o.Document, reflect.New(reflect.TypeOf(into).Elem()).Interface()); err != nil {
			return o.InFile(err)
		}
	}
	return o.DecodeTrimmed(into)
}

// HandWritten reports whether the object has not been through an API server, which would have checked it.
func (o Object) HandWritten() bool { return yamlfile.Lookup(o.Root, "metadata", "uid") == nil }

// misspelling returns the error for the first unknown key that is close to a known one, looking past a few that are not.
func misspelling(document yamlfile.Document, scratch any) error {
	const tries = 16
	for range tries {
		mismatch, ok := errors.AsType[*yamlfile.Error](document.Decode(scratch))
		if !ok || !strings.HasPrefix(mismatch.Cause, "unknown key") {
			break
		}
		if strings.Contains(mismatch.Cause, "did you mean") {
			return mismatch
		}
		document.Root = yamlfile.With(document.Root, mismatch.Path, nil)
	}
	return nil
}

// Where returns a span as an error message gives it.
func Where(at manifest.Span) string { return at.File + ":" + strconv.Itoa(at.Line) }

// GroupOf returns the group of an API version, which is "" for the core group.
func GroupOf(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		return group
	}
	return ""
}
