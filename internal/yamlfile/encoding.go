package yamlfile

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// Text returns a file's content as UTF-8, with no byte order mark and \n for every line break.
// All positions refer to this text. A string that is already in that form is not copied.
func Text[Content string | []byte](data Content) string {
	text := strings.TrimPrefix(decode(data), byteOrderMark)
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	// Files that were joined with cat keep their marks.
	return strings.ReplaceAll(text, "\n"+byteOrderMark, "\n")
}

// AsUTF8 returns a stream's content as UTF-8, with its line breaks as they are.
func AsUTF8(r *bufio.Reader) io.Reader {
	start, _ := r.Peek(2) // an error comes again with the first read
	if utf16 := utf16Of(start); utf16 != nil {
		return transform.NewReader(r, unicode.BOMOverride(utf16.NewDecoder()))
	}
	return r
}

// utf16Of returns the encoding of a UTF-16 file, such as PowerShell saves, or nil for any other file. The YAML
// specification (section 5.2) tells it by the byte order mark, or else by the zero byte of the first character.
func utf16Of[Content string | []byte](data Content) encoding.Encoding {
	switch {
	case len(data) < 2 || len(data)%2 != 0:
		return nil
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// decode returns data as UTF-8, with its mark and line breaks as they are.
func decode[Content string | []byte](data Content) string {
	text := string(data)
	if utf16 := utf16Of(data); utf16 != nil {
		text, _ = utf16.NewDecoder().String(text) // it cannot fail: what is not UTF-16 becomes U+FFFD
	}
	return text
}

// encodeLike returns text in the encoding of original.
func encodeLike(original []byte, text string) []byte {
	if utf16 := utf16Of(original); utf16 != nil {
		text, _ = utf16.NewEncoder().String(text) // it cannot fail: UTF-16 has every character
	}
	return []byte(text)
}
