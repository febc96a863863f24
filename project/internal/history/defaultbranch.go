package history

// BranchPoint returns the ID of the commit at which HEAD left the default branch. It reports false if git knows no
// such branch, or if the clone's history does not reach that far.
func BranchPoint(workTree string) (commit string, ok bool) {
	repo, err := open(workTree)
	if err != nil {
		return "", false
	}
	defer repo.close()
	head, err := repo.resolve("HEAD")
	if err != nil {
		return "", false
	}
	// A clone records its remote's default branch as origin/HEAD. A repository that was not cloned has only the usual names.
	for _, name := range []string{"remotes/origin/HEAD", "remotes/origin/main", "remotes/origin/master", "heads/main", "heads/master"} {
		branch, err := repo.resolve("refs/" + name)
		if err != nil {
			continue
		}
		// With no commit in common, forkPoint returns its first argument, so the two orders disagree.
		point := repo.forkPoint(branch, head)
		related := point.Hash != branch.Hash || repo.forkPoint(head, branch).Hash == branch.Hash
		return point.Hash.String(), related
	}
	return "", false
}
