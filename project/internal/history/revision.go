package history

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// resolve returns the commit that a branch, tag or commit ID names, followed by any of git's ~N and ^N.
func (r repository) resolve(revision string) (*object.Commit, error) {
	parts := regexp.MustCompile(`^([^~^]+)((?:[~^]\d{0,6})*)$`).FindStringSubmatch(revision)
	if parts == nil || strings.Contains(revision, "@{") || strings.Contains(revision, "..") {
		return nil, errors.New("give a branch, a tag or a commit ID, with ~N or ^N if need be")
	}
	commit, err := r.named(parts[1])
	if err != nil {
		return nil, err
	}
	for _, step := range regexp.MustCompile(`[~^]\d*`).FindAllString(parts[2], -1) {
		n := 1
		if len(step) > 1 {
			n, _ = strconv.Atoi(step[1:]) // the pattern allows only digits
		}
		parent, generations := 0, n
		if step[0] == '^' {
			parent, generations = n-1, min(n, 1)
		}
		for range generations {
			commit, err = commit.Parent(parent)
			if err != nil {
				return nil, errors.New("this clone's history does not go back that far; if it is shallow, fetch more")
			}
		}
	}
	return commit, nil
}

func (r repository) named(name string) (*object.Commit, error) {
	for _, rule := range plumbing.RefRevParseRules {
		if ref, err := storer.ResolveReference(r, plumbing.ReferenceName(fmt.Sprintf(rule, name))); err == nil {
			return r.peel(ref.Hash())
		}
	}
	var commits []*object.Commit
	if regexp.MustCompile(`^[0-9a-f]{4,40}$`).MatchString(name) {
		padded := plumbing.NewHash(name + strings.Repeat("0", 40-len(name)))
		var hashes []plumbing.Hash
		for _, s := range r.storages() {
			some, err := s.HashesWithPrefix(padded[:len(name)/2])
			if err != nil {
				return nil, err
			}
			hashes = append(hashes, some...)
		}
		for _, hash := range hashes {
			if commit, err := r.peel(hash); err == nil && strings.HasPrefix(hash.String(), name) {
				commits = append(commits, commit)
			}
		}
	}
	switch {
	case len(commits) == 0:
		return nil, errors.New("this clone has no such branch, tag or commit; if it is shallow, fetch it first")
	case slices.ContainsFunc(commits, func(c *object.Commit) bool { return c.Hash != commits[0].Hash }):
		return nil, errors.New("several commits start with this ID")
	}
	return commits[0], nil
}

// peel returns the commit that an object is, or tags.
func (r repository) peel(hash plumbing.Hash) (*object.Commit, error) {
	if tag, err := object.GetTag(r, hash); err == nil {
		return r.peel(tag.Target)
	}
	return object.GetCommit(r, hash)
}

// branchPoint returns the commit at which HEAD branched off revision, and HEAD.
func (r repository) branchPoint(revision string) (commit, head *object.Commit, err error) {
	commit, err = r.resolve(revision)
	if err != nil {
		return nil, nil, err
	}
	head, err = r.resolve("HEAD")
	if err != nil { // a branch that has no commit yet
		head = commit
	}
	return r.forkPoint(commit, head), head, nil
}

// forkPoint returns the newest commit that both base and head descend from, so that what has happened on base since
// head branched off is not taken for head's doing. If a shallow clone holds none, it returns base.
func (r repository) forkPoint(base, head *object.Commit) *object.Commit {
	const fromBase, fromHead = 1, 2
	reached := map[plumbing.Hash]int{base.Hash: fromBase}
	reached[head.Hash] |= fromHead
	frontier := []*object.Commit{head, base}
	for len(frontier) > 0 {
		slices.SortStableFunc(frontier, func(a, b *object.Commit) int { return b.Committer.When.Compare(a.Committer.When) })
		commit := frontier[0]
		frontier = frontier[1:]
		sides := reached[commit.Hash]
		if sides == fromBase|fromHead {
			return commit
		}
		for _, hash := range commit.ParentHashes {
			if reached[hash]&sides != 0 {
				continue
			}
			reached[hash] |= sides
			if parent, err := object.GetCommit(r, hash); err == nil {
				frontier = append(frontier, parent)
			}
		}
	}
	return base
}
