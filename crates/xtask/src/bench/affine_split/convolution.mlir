// A 3x3 convolution of each of 4 channels, padded with one ring of zeros.
#inside = affine_set<(y, x) : (y >= 0, y <= 127, x >= 0, x <= 127)>
#source = affine_map<(position, tap) -> (position + tap - 1)>
func.func @kernel(%in: memref<4x128x128xf32>, %weights: memref<4x3x3xf32>,
                  %out: memref<4x128x128xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %c = 0 to 4 {
    affine.for %i = 0 to 128 {
      affine.for %j = 0 to 128 {
        %total = affine.for %p = 0 to 3 iter_args(%rows = %zero) -> f32 {
          %row = affine.for %q = 0 to 3 iter_args(%sum = %rows) -> f32 {
            %y = affine.apply #source(%i, %p)
            %x = affine.apply #source(%j, %q)
            %next = affine.if #inside(%y, %x) -> f32 {
              %pixel = affine.load %in[%c, %y, %x] : memref<4x128x128xf32>
              %weight = affine.load %weights[%c, %p, %q] : memref<4x3x3xf32>
              %product = arith.mulf %pixel, %weight : f32
              %more = arith.addf %sum, %product : f32
              affine.yield %more : f32
            } else {
              affine.yield %sum : f32
            }
            affine.yield %next : f32
          }
          affine.yield %row : f32
        }
        affine.store %total, %out[%c, %i, %j] : memref<4x128x128xf32>
      }
    }
  }
  return
}
