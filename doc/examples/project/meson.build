project('scale', 'c', default_options: ['optimization=2'])

executable('scale', 'scale.c', dependencies: dependency('streamclk'))
