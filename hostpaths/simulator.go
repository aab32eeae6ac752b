package hostpaths

// A Simulator plays the kernel behind a directory: its drivers' habits, and what is not kept in files. Package fakekernel has one.
type Simulator interface {
	// Open gives the error with which the kernel would refuse to open a file, or nil.
	Open(name string) error
	// Write handles a value that is written to a file. Calling store puts it there unchanged.
	Write(name, value string, store func() error) error
	NICSettings(nic string, group NICGroup) (map[string]NICSetting, error)
	SetNIC(nic string, group NICGroup, name string, value uint32) error
}

// Simulate puts a simulator behind a root that is a plain directory. Call it before the root is used.
func (r *Root) Simulate(simulator Simulator) {
	if !r.live && r.dir != nil {
		r.simulator, r.tree = simulator, simulated{r.dir, simulator}
	}
}

// simulated is a directory whose files a simulator may refuse to open.
type simulated struct {
	*directory
	simulator Simulator
}

func (s simulated) readFile(name string) ([]byte, error) {
	if err := s.simulator.Open(name); err != nil {
		return nil, err
	}
	return s.directory.readFile(name)
}
