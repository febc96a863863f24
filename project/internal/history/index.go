package history

import (
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// stagedFiles are the entries of git's index, by path. They tell the content of a file without reading it.
type stagedFiles map[string]*index.Entry

// stagedFiles reads the index. It leaves out the files that were written so shortly before the index that a further edit
// could have left their time unchanged; git calls those racily clean. With no index that can be read, it returns nil.
func (r repository) stagedFiles() stagedFiles {
	staged, err := r.Index()
	if err != nil {
		return nil
	}
	info, err := r.Filesystem().Stat("index")
	if err != nil {
		return nil
	}
	entries := stagedFiles{}
	for _, entry := range staged.Entries {
		if entry.ModifiedAt.Before(info.ModTime()) && !entry.IntentToAdd {
			entries[entry.Name] = entry
		}
	}
	return entries
}

// hashOf returns the ID of a regular file's content if its size and time are still those in the index, or else the zero ID.
func (s stagedFiles) hashOf(name string, info fs.FileInfo) plumbing.Hash {
	entry := s[name]
	if entry == nil || !info.Mode().IsRegular() || int64(entry.Size) != info.Size() || !entry.ModifiedAt.Equal(info.ModTime()) {
		return plumbing.ZeroHash
	}
	return entry.Hash
}
