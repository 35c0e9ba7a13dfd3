% Drives two particles from GNU Octave, and compares with closed forms. forcelink.mex must be on the path.
here = fileparts(mfilename('fullpath'));
tolerance = 1e-4;  % covers single precision, and Verlet's error at this time step

config.system = struct('lattice', 'sc', 'cells', [2 1 1], 'density', 0.001);
config.integrator = struct('kind', 'nve', 'dt', 0.001);
h = forcelink('create_from_text', jsonencode(config), here);
n = forcelink('particle_count', h);
r = 1.25;
forcelink('set_array', h, 'positions', [5 5 5; 5 + r 5 5]');

entry = struct('source', 'polynomial.cu', 'between', {{'all', 'all'}}, 'cutoff', 4);
entry.constants.DEGREE = 5;
entry.params.scale = 0.75;
forcelink('add_interaction', h, jsonencode(entry));
fprintf('%s', forcelink('messages', h));

k = 0:5;
terms = (0.75 / r) .^ k;
push = sum(k .* terms) / r;
assert(forcelink('get_scalar', h, 'potential_energy'), sum(terms), tolerance);
assert(forcelink('get_array', h, 'forces', 3, n), [-push 0 0; push 0 0]', tolerance);

% The reduced mass is 1/2, so the angular frequency is sqrt(2 k) = 4.
forcelink('set_force', h, 0, '{"energy_formula": "k*(r - 1)^2/2", "params": {"k": 8}}');
forcelink('simulate', h, 500);
x = forcelink('get_array', h, 'positions', 3, n);
assert(x(1, 2) - x(1, 1), 1 + (r - 1) * cos(4 * 0.5), tolerance);

% Mistakes are Octave errors.
fail("forcelink('get_array', h, 'forces', 3, n + 1)", 'has 6 numbers, not 9');
forcelink('destroy', h);
fail("forcelink('simulate', h, 1)", 'destroyed');
disp('Energy, force and motion agree with the closed forms.');
