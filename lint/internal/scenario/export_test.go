package scenario

// WithoutShortcuts returns options under which every verdict comes from the exact search: no proof, bound, slice or packing.
func WithoutShortcuts(options Options) Options {
	options.method = searchOnly
	return options
}

// AlwaysPacking returns options under which even a small joint group is packed, and never searched.
func AlwaysPacking(options Options) Options {
	options.method = packAlways
	return options
}
