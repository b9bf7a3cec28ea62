use std::time::Duration;

extern "C" {
    fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
}

fn thread_cpu_ms() -> i64 {
    const THREAD_CLOCK: i32 = 3;
    let mut time = [0; 2];
    unsafe { clock_gettime(THREAD_CLOCK, &mut time) };
    time[0] * 1000 + time[1] / 1_000_000
}

mod work {
    pub struct Table<T>(pub T);

    pub trait Scan {
        fn scan(&self, ms: i64);
    }

    #[inline(always)]
    pub fn step(turns: u64) {
        let mut value = 1u64;
        for turn in 0..turns {
            unsafe { std::ptr::write_volatile(&mut value, turn) };
        }
    }

    impl<T> Scan for Table<T> {
        #[inline(never)]
        fn scan(&self, ms: i64) {
            let end = super::thread_cpu_ms() + ms;
            while super::thread_cpu_ms() < end {
                step(200_000);
            }
        }
    }
}

mod costs {
    use super::work::{step, Scan, Table};

    #[test]
    fn computes() {
        Table(1u32).scan(100);
        println!("said by computes");
    }

    #[test]
    fn counts() {
        step(100_000);
    }

    #[test]
    fn sleeps() {
        // It inherits the name of the test's thread.
        let helper = std::thread::spawn(|| std::thread::sleep(super::Duration::from_millis(80)));
        std::thread::sleep(super::Duration::from_millis(100));
        helper.join().unwrap();
    }

    #[test]
    fn allocates() {
        let block = vec![1u8; 3_000_000];
        assert_eq!(unsafe { std::ptr::read_volatile(&block[5]) }, 1);
    }
}

mod verdict {
    #[test]
    fn passes() {}

    #[test]
    fn passes_too() {}

    #[test]
    fn fails() {
        assert_eq!(1 + 1, 3, "the sum is off");
    }

    #[test]
    fn errs() -> Result<(), String> {
        Err("no input".into())
    }

    #[test]
    #[ignore = "too slow"]
    fn ignored() {}

    #[test]
    #[should_panic(expected = "bounds")]
    fn panics() {
        panic!("out of bounds");
    }

    #[test]
    #[should_panic]
    fn does_not_panic() {}

    #[test]
    fn aborts() {
        std::process::abort();
    }

    #[test]
    fn leaves() {
        std::process::exit(0);
    }
}
